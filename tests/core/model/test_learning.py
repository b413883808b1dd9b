import random

import pytest

from latticetag.core import Example, InputError, Model, ModelError, Pipeline, Segment
from latticetag.core.evaluation import scores
from tests.core import news
from tests.core.lattices import lattice_of

MATCH = "the striker scored a late goal in the league match"


@pytest.fixture
def model():
    return Model.train(news.examples())


def test_a_new_label_is_given_at_once_to_speech_like_its_examples(model):
    model.learn(Example("h1", "health", "The hospital gave patients a new vaccine against flu."))
    given = model.tag("doctors say the vaccine will protect hospital patients this winter")
    assert given.label == "health"
    assert "vaccine" in given.evidence
    assert model.tag(MATCH).label == "sport"


def test_a_model_that_was_never_trained_learns_too():
    model = Model()
    assert model.tag(MATCH).label is None
    model.learn(*news.examples())
    assert Model.from_bytes(model.to_bytes()).tag(MATCH).label == "sport"


def test_one_example_is_enough():
    model = Model.train(news.examples()[:1])
    assert model.tag("the striker scored in the cup final").label == "sport"
    assert model.tag("snow is forecast for the hills").label is None


def test_teaching_an_id_again_replaces_it(model):
    size = len(model)
    for label in ("weather", "business"):
        model.learn(Example("heard", label, MATCH))
        assert (model.tag(MATCH).label, len(model)) == (label, size + 1)


def test_labels_can_be_renamed_merged_and_forgotten(model):
    before = model.tag(MATCH)
    assert model.relabel("sport", "games") == 4
    assert model.tag(MATCH).scores["games"] == before.scores["sport"]
    model.relabel("games", "weather")
    model = Model.from_bytes(model.to_bytes())
    assert (model.tag(MATCH).label, model.tag("heavy rain and snow").label) == ("weather",) * 2
    model.relabel("weather", None)
    assert model.label_counts() == {"business": 4}
    assert list(model.tag(MATCH).scores) == ["business"]


def test_speech_about_a_forgotten_label_gets_no_other(model):
    model.relabel("sport", None)
    assert model.tag(MATCH).label is None


def test_replicas_agree_whatever_order_lessons_came_in():
    saved = Model.train(news.made_up(400)).to_bytes()
    lessons, versions = news.made_up(60, "abcd", seed=1), set()
    replicas = [Model.from_bytes(saved) for _ in range(2)]
    for number, replica in enumerate(replicas):
        versions.add(replica.version)
        for lesson in random.Random(number).sample(lessons, len(lessons)) * (number + 1):
            replica.learn(lesson)
        replica.forget("0-7")
    for probe in news.made_up(40, "abcd", seed=2):
        assert replicas[0].tag(probe.content) == replicas[1].tag(probe.content)
    assert len(versions | {replicas[0].version}) == 2


def test_confidence_is_calibrated_on_new_passages():
    model, asked = (
        Model.train(news.made_up(2000, on_subject=0.1)),
        news.made_up(1500, seed=1, on_subject=0.1),
    )
    bins = scores.reliability([e.label for e in asked], [model.tag(e.content) for e in asked])
    assert len(bins) > 3
    assert scores.calibration_error(bins) < 0.07  # sampling alone gives about 0.03
    assert abs(sum((b.confidence - b.accuracy) * b.segments for b in bins)) < 0.03 * len(asked)


def test_a_refit_follows_traffic_but_not_one_subject_or_one_advert():
    model = Model.train(news.made_up(600))

    def after(examples):
        heard = (Segment("s", f"{example.content} breaking") for example in examples)
        return model.refit([Pipeline(model).process(segment).terms for segment in heard])

    def weight(fitted):
        return fitted.explain("breaking abq").words["breaking"]

    varied = news.made_up(300, seed=1, on_subject=0.6)
    assert weight(after(varied)) < 0.8 * weight(model)
    assert after([e for e in varied if e.label == "a"]).version == model.version
    assert after(varied[:1] * 500).version == model.version


def test_explain_names_the_words_and_the_nearest_examples(model):
    words, neighbours = model.explain("heavy rain on the coast")
    assert set(words) == {"heavy", "rain", "coast"}
    assert [(each.id, each.label) for each in neighbours[:1]] == [("weather0", "weather")]


def test_bad_examples_are_named_and_change_nothing(model):
    version = model.version
    cycle = lattice_of([(0, 1, "a", 0), (1, 0, "b", 0)], [0, 1])
    for content, message in ((cycle, "'bad'.*cycle"), ("um ...", "'bad'.*no words")):
        with pytest.raises(InputError, match=message):
            model.learn(Example("bad", "sport", content))
    assert model.version == version
    with pytest.raises(ModelError, match="no examples"):
        Model.train([])
