"""The default model's accuracy beside a linear SVM's. All figures are macro F1 unless named."""

import random
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks import hard_cases
from benchmarks.corpora import both, on_one_clock, table
from benchmarks.peers import Peer
from benchmarks.running import run_parts, show
from latticetag.core import Example, Model, Pipeline, Segment
from latticetag.core.evaluation import scores
from latticetag.core.evaluation.broadcast import follow, score_broadcast
from latticetag.core.model.facts import as_heard
from latticetag.core.network import to_network
from latticetag.core.verdict import no_lap

RESAMPLES = 1000
corpora = cache(both)


@cache
def default_model(corpus):
    return Model.train(corpus.examples, corpus.recipe())


@cache
def heard(corpus, part):
    """The true labels, and the segments with their networks already made."""
    rows = corpus.rows(part)
    networks = [replace(row.segment, content=to_network(row.segment.content)) for row in rows]
    return [row.label for row in rows], networks


def f1(truth, answers):
    return 100 * scores.macro_f1(truth, answers)


def answers_of(model, segments):
    return [model.tag(segment).label for segment in segments]


def paired_bootstrap(truth, better, worse, groups):
    """The gain in F1 and its 95% interval, resampling whole articles."""
    members = {}
    for place, group in enumerate(groups):
        members.setdefault(group, []).append(place)
    draw, gains = random.Random(0), []
    for _ in range(RESAMPLES):
        sample = [
            p for group in draw.choices(list(members.values()), k=len(members)) for p in group
        ]
        true, first, second = ([column[p] for p in sample] for column in (truth, better, worse))
        gains.append(f1(true, first) - f1(true, second))
    low, high = np.percentile(gains, (2.5, 97.5))
    return f"{f1(truth, better) - f1(truth, worse):+.1f} ({low:+.1f} to {high:+.1f})"


def alone(arguments):
    """Segments judged alone, and what each ingredient adds."""
    for corpus in corpora(arguments.corpora):
        model, (truth, segments) = default_model(corpus), heard(corpus, arguments.on)
        lines = table(corpus.folder / f"{arguments.on}.tsv")
        groups = [line.get("article", line["id"]) for line in lines]
        onebest = [segment.onebest for segment in segments]
        ours = answers_of(model, segments)
        show(corpus.name, "default", f1(truth, ours), f"{ours.count(None)} nulls")
        bare = [segment.content for segment in segments]
        show(corpus.name, "default, given no 1-best", f1(truth, answers_of(model, bare)))
        linear = Model.from_bytes(model.to_bytes())
        object.__setattr__(linear.judge.snapshot.decider, "vote_weight", 0.0)
        rivals = {
            "linear SVM on the 1-best": Peer(corpus.units).fit(corpus.transcribed).predict(onebest),
            "default on the 1-best": answers_of(
                Model.train(corpus.transcribed, corpus.recipe()), onebest
            ),
            "default without the neighbours' vote": answers_of(linear, segments),
        }
        for name, theirs in rivals.items():
            gain = paired_bootstrap(truth, ours, theirs, groups)
            show(corpus.name, name, f1(truth, theirs), f"default's gain {gain}")


def calibration(arguments):
    """Expected calibration error, in ten bins."""
    for corpus in corpora(arguments.corpora):
        truth, segments = heard(corpus, arguments.on)
        models = {"all examples": default_model(corpus)}
        if len(corpus.texts) < len(corpus.examples):
            models["text only"] = Model.train(corpus.texts, corpus.recipe())
        for name, model in models.items():
            bins = scores.reliability(truth, [model.tag(segment) for segment in segments])
            show(corpus.name, name, f"{scores.calibration_error(bins):.3f}")


def shuffled_into_stories(rows, shortest, longest):
    draw, left, order = random.Random(0), {}, []
    for row in rows:
        left.setdefault(row.label, []).append(row)
    while len(others := [k for k, v in left.items() if v and not (order and order[-1].label == k)]):
        label = draw.choices(others, [len(left[other]) for other in others])[0]
        length, story = draw.randint(shortest, longest), str(len(order))
        order += [replace(row, story=story) for row in left[label][:length]]
        left[label] = left[label][length:]
    return on_one_clock(order)


def stories(arguments):
    """In context: alone, live, settled; boundary F1 exact and within one; delay; flicker."""
    for corpus in corpora(arguments.corpora):
        model, rows = default_model(corpus), corpus.rows(arguments.on)
        orders = {
            "running order": corpus.running_order(arguments.on),
            "stories of 1 to 3": shuffled_into_stories(rows, 1, 3),
            "stories of 30": shuffled_into_stories(rows, 30, 30),
        }
        for name, order in orders.items():
            truth, segments = [row.label for row in order], [row.segment for row in order]
            found = score_broadcast(truth, [row.story for row in order], follow(model, segments))
            percents = (100 * share for share in found[:4])
            alone = f1(truth, answers_of(model, segments))
            show(corpus.name, name, alone, *percents, f"{found.delay:.2f}", f"{found.flicker:.2f}")


def familiarities(model, segments):
    """Each segment's familiarity, and its likeliest label."""
    judge = model.judge
    terms = (judge.snapshot.counter.count(as_heard(s.content, s.onebest)) for s in segments)
    verdicts = [judge.verdict(each, no_lap) for each in terms]
    best = [max(v.scores, key=v.scores.get, default=None) for v in verdicts]
    return np.array([verdict.familiarity for verdict in verdicts]), np.array(best)


def rejection(arguments):
    """Percent null, against the recall lost, as the bar moves from the default at 1."""
    calls = [Segment("call", text) for text, _ in hard_cases.call_transcripts(arguments.corpora)]
    calls = [replace(call, start=3.0 * n, end=3.0 * n + 2) for n, call in enumerate(calls)]
    for corpus in corpora(arguments.corpora):
        truth, segments = heard(corpus, arguments.on)
        truth, order = np.array(truth), corpus.running_order(arguments.on)
        untaught, in_context = [], []
        for left_out in sorted(set(truth)):
            others = (each for each in corpus.examples if each.label != left_out)
            model = Model.train(others, corpus.recipe())
            untaught += familiarities(model, segments)[0][truth == left_out].tolist()
            live = follow(model, (row.segment for row in order)).live
            in_context += [
                label.label is None
                for label, row in zip(live, order, strict=True)
                if row.label == left_out
            ]
        model = default_model(corpus)
        taught, best = familiarities(model, segments)
        chat = familiarities(model, calls)[0]
        show(corpus.name, "bar", "recall lost", "F1", "left-out label", "restaurant calls")
        for bar in (0.5, 1.0, 1.5, 2.0, 3.0):
            lost = 100 * np.mean((taught < bar) & (best == truth))
            rejected = (100 * np.mean(np.less(each, bar)) for each in (untaught, chat))
            kept = np.where(taught < bar, None, best).tolist()
            show(corpus.name, bar, lost, f1(truth.tolist(), kept), *rejected)
        nulls = (
            100 * np.mean([label.label is None for label in follow(model, feed).live])
            for feed in ([row.segment for row in order], calls)
        )
        taught_nulls, call_nulls = nulls
        figures = taught_nulls, "", 100 * np.mean(in_context), call_nulls
        show(corpus.name, "in context, all nulls", *figures)


def index_recall(model, segments):
    judge, hits = model.judge, []
    for segment in segments:
        terms = judge.snapshot.counter.count(as_heard(segment.content, segment.onebest))
        query = judge.snapshot.tfidf.weigh_one(terms).core
        found, exact = judge.index.search(query, 1), judge.index.scan(query, 1)
        hits.append(found.similarities.tolist() == exact.similarities.tolist())
    return f"recall@1 {np.mean(hits):.2f}"


def drift(arguments):
    """After a refit on unusual traffic, which comes from the other part of the corpus."""
    for corpus in corpora(arguments.corpora):
        model, (truth, segments) = default_model(corpus), heard(corpus, arguments.on)
        labels, aired = heard(corpus, "dev" if arguments.on == "test" else "test")
        pipeline = Pipeline(model)
        usual = [pipeline.process(segment).terms for segment in aired]
        subject = [e.content for e in corpus.texts if e.label == labels[0]]
        words, draw = aired[0].onebest.split(), random.Random(0)
        adverts = [" ".join(draw.sample(words, len(words) * 3 // 4)) for _ in range(10_000)]
        days = {
            "no traffic": [],
            "usual traffic": usual,
            "one subject": [pipeline.process(Segment("s", text)).terms for text in subject],
            "one advert": usual + [pipeline.process(Segment("s", t)).terms for t in adverts],
        }
        for name, traffic in days.items():
            refitted = model.refit(traffic)
            score = f1(truth, answers_of(refitted, segments))
            show(corpus.name, name, score, index_recall(refitted, segments))


def hard(arguments):
    """Other data: the default, then linear SVMs (plain, balanced, and both with longer n-grams)."""
    for name, taught, asked, svms in hard_cases.cases(arguments.corpora, arguments.on):
        examples = [Example(str(n), c.label, c.content, c.onebest) for n, c in enumerate(taught)]
        truth, model = [case.label for case in asked], Model.train(examples)
        ours = answers_of(model, (Segment("s", case.content, case.onebest) for case in asked))
        texts = [case.text for case in taught], [case.label for case in taught]
        theirs = (svm.fit(*texts).predict([case.text for case in asked]).tolist() for svm in svms)
        show(name, f1(truth, ours), *(f1(truth, answers) for answers in theirs))


if __name__ == "__main__":
    run_parts(__doc__, [alone, calibration, stories, rejection, drift, hard])
