"""Every comparison in the two papers, on our corpora. Figures are macro precision, recall, F1."""

import time
from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np
from sklearn.neighbors import KDTree

from benchmarks.corpora import both
from benchmarks.running import run_parts, show
from latticetag.core import Model
from latticetag.core.evaluation.scores import label_scores
from latticetag.core.index import Index
from latticetag.core.index.stable import rho
from latticetag.core.model import stages
from latticetag.core.model.facts import as_heard
from latticetag.core.network.hypotheses import best_hypotheses, edit_distance
from latticetag.core.wire.events import encode_segment

PAPERS_DOCUMENTS = 7041
TIMED_QUERIES = 100
corpora = cache(both)


@cache
def trained(corpus, preset):
    """On text alone, so that one model serves every kind of recogniser output."""
    return Model.train(corpus.texts, corpus.recipe(preset), time.perf_counter)


@cache
def heard(corpus, part, changes=""):
    """Without the decoder's own 1-best, so that every hypothesis comes from the same lattice."""
    recipe = corpus.recipe(f"paper-lsh{changes}")
    return [stages.hear(recipe, row.segment.content, None)[0] for row in corpus.rows(part)]


def compare(arguments, systems):
    """`systems` maps a name to a preset and to changes in how the speech is heard."""
    for corpus in corpora(arguments.corpora):
        truth = [row.label for row in corpus.rows(arguments.on)]
        for name, (preset, hearing) in systems.items():
            model = trained(corpus, preset)
            answers = [model.tag(each).label for each in heard(corpus, arguments.on, hearing)]
            means = np.mean([score[:3] for score in label_scores(truth, answers).values()], axis=0)
            show(corpus.name, name, *(100 * means).tolist())


def lsh_figures_5_and_6(arguments):
    """The width l that makes ρ least, and ρ there and at l = 4."""
    widths, ratios = np.linspace(0.25, 20, 80), np.linspace(1.05, 10, 60)
    for p in (1, 2):
        for c in (1.5, 2, 3, 5, 10):
            best = min(widths, key=lambda width: rho(p, width, c))
            show(f"{p}-stable", f"c {c}", best, f"{rho(p, best, c):.3f}", f"{rho(p, 4, c):.3f}")
    if arguments.plots:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(11, 2.8), layout="constrained")
        panels = figure.subplots(1, 4, sharey=True)
        for p, by_width, by_ratio in zip((1, 2), panels[:2], panels[2:], strict=True):
            for c in (1.5, 3, 10):
                by_width.plot(widths, [rho(p, width, c) for width in widths], label=f"c = {c}")
            for width in (1.41, 4, 10):
                by_ratio.plot(ratios, [rho(p, width, c) for c in ratios], label=f"l = {width}")
            by_width.set(title=f"{p}-stable", xlabel="l")
            by_ratio.set(title=f"{p}-stable", xlabel="c")
        panels[0].set(ylabel="ρ", ylim=(0, 1))
        for panel in (panels[1], panels[3]):
            panel.legend(frameon=False, loc="upper right", fontsize=8)
        figure.savefig(arguments.plots / "rho.png")


def lsh_tables_1_and_2(arguments):
    """The width, then plain against posterior tf-idf."""
    systems = {
        "plain, l = 4": ("paper-lsh,weights=plain,width=4", ""),
        "plain, l from the data": ("paper-lsh,weights=plain", ""),
        "posterior, l from the data": ("paper-lsh", ""),
    }
    compare(arguments, systems)


def lsh_tables_3_and_4(arguments):
    """LSH, the KD-tree and fast LSH, by 1 and by 7 neighbours."""
    presets = ("paper-lsh", "paper-kd-tree", "paper-fast-lsh")
    named = [*presets, *(f"{preset},neighbours=7" for preset in presets[:2])]
    named += ["paper-lsh,hashing=1-stable", "paper-fast-lsh,hashing=min-hash"]
    compare(arguments, {preset: (preset, "") for preset in named})


def milliseconds(search, queries):
    search(queries[0])
    started = time.process_time()
    for query in queries:
        search(query)
    return 1000 * (time.process_time() - started) / len(queries)


def lsh_query_times(arguments):
    """Milliseconds a search among as many documents as the paper had, k chosen by timing."""
    for corpus in corpora(arguments.corpora):
        judge = trained(corpus, "paper-lsh").judge
        terms = [
            judge.snapshot.counter.count(as_heard(n, None)) for n in heard(corpus, arguments.on)
        ]
        queries = [judge.snapshot.tfidf.weigh_one(each).core for each in terms[:TIMED_QUERIES]]
        vectors = judge.index.contents()[1].take(np.arange(PAPERS_DOCUMENTS))
        vocabulary = np.unique(vectors.terms)

        def dense(rows, vocabulary=vocabulary):
            points, known = (
                np.zeros((rows.height, len(vocabulary))),
                np.isin(rows.terms, vocabulary),
            )
            owners = np.repeat(np.arange(rows.height), np.diff(rows.offsets))
            points[owners[known], vocabulary.searchsorted(rows.terms[known])] = rows.values[known]
            return points

        tree = milliseconds(KDTree(dense(vectors)).query, [dense(query) for query in queries[:20]])
        show(corpus.name, f"KD-tree in all {len(vocabulary):,} dimensions", f"{tree:.3f}")
        timed = stages.fit_hashing(
            corpus.recipe("paper-lsh,key_length=timed"), vectors, time.process_time
        )
        for tables in ("independent", "pairs"):
            recipe = corpus.recipe(f"paper-lsh,tables={tables},key_length={timed.key_length}")
            index = Index(family := stages.fit_hashing(recipe, vectors, None))
            index.insert(dict.fromkeys(map(str, range(vectors.height)), 1), vectors)
            each = milliseconds(lambda query, index=index: index.search(query, 1), queries * 5)
            show(corpus.name, family, f"{each:.3f}")


def topic_table_1(arguments):
    """Mean nodes, arcs and kilobytes of a lattice, then of its network."""
    for corpus in corpora(arguments.corpora):
        segments = [replace(row.segment, channel="c") for row in corpus.rows(arguments.on)]
        lattices = [(len(s.content.times), len(s.content.word), s) for s in segments]
        pairs = zip(heard(corpus, arguments.on), segments, strict=True)
        networks = [(len(n.offsets), len(n.word), replace(s, content=n)) for n, s in pairs]
        for name, graphs in (("lattice", lattices), ("network", networks)):
            sizes = [(nodes, arcs, len(encode_segment(s)) / 1000) for nodes, arcs, s in graphs]
            show(corpus.name, name, *np.mean(sizes, axis=0).tolist())


def topic_figure_2(arguments):
    """Percent error, overall and then by label."""
    for corpus in corpora(arguments.corpora):
        rows = corpus.rows(arguments.on)
        lattices = [row.segment.content for row in rows]
        systems = {
            "decoder's 1-best": [row.segment.onebest.split() for row in rows],
            "lattice's best path": [best_hypotheses(each, 1)[0].words for each in lattices],
            "three-stage consensus": [
                each.consensus() for each in heard(corpus, arguments.on, ",acoustic_share=none")
            ],
            "default consensus": [
                stages.hear(corpus.recipe(), each, None)[0].consensus() for each in lattices
            ],
        }
        said, labels = corpus.references(arguments.on), np.array([row.label for row in rows])
        lengths = np.array([len(words) for words in said])
        show(corpus.name, "", "all", *np.unique(labels))
        for name, transcripts in systems.items():
            errors = np.array(list(map(edit_distance, said, transcripts)))
            parts = [labels != "", *(labels == label for label in np.unique(labels))]
            show(corpus.name, name, *(100 * fmean(errors[p]) / fmean(lengths[p]) for p in parts))


def topic_figures_6_and_7(arguments):
    """1-best, N-best and network under plain tf-idf; then posterior tf-idf, with and without λ."""
    systems = {}
    for method in ("svd", "nmf"):
        plain, posterior = f"paper-{method},weights=plain", f"paper-{method}"
        systems |= {
            f"{method}, 1-best": (plain, ",hypothesis=1-best"),
            f"{method}, N-best": (plain, ",hypothesis=n-best"),
            f"{method}, network": (plain, ""),
            f"{method}, network, posterior": (posterior, ""),
            f"{method}, network, posterior, no λ": (posterior, ",acoustic_share=none"),
        }
    compare(arguments, systems)


if __name__ == "__main__":
    lsh = [lsh_figures_5_and_6, lsh_tables_1_and_2, lsh_tables_3_and_4, lsh_query_times]
    run_parts(__doc__, [*lsh, topic_table_1, topic_figure_2, topic_figures_6_and_7])
