"""What holds for every preset."""

import random
import time

import pytest

from latticetag.core import Example, Model, ModelError, Recipe
from latticetag.core.model.recipe import CHOICES, PRESETS
from tests.core import news
from tests.core.lattices import sausage

OTHER_CHOICES = [
    "default,hypothesis=1-best",
    "default,weights=plain,hashing=2-stable",
    "paper-lsh,hypothesis=n-best,weights=plain,hashing=1-stable,neighbours=3",
    "paper-fast-lsh,key_length=timed",
]
SPEECH = {
    "words": (news.ENGLISH, "the coach praised the striker after the league final", "sport"),
    "pinyin": (news.CHINESE, "yin2 hang2 xia4 tiao2 dai4 kuan3 li4 lv4", "economy"),
}


@pytest.fixture(scope="module", params=[*PRESETS, *OTHER_CHOICES])
def preset(request):
    return request.param


@pytest.fixture(scope="module", params=CHOICES["units"])
def case(request, preset):
    texts, said, label = SPEECH[request.param]
    model = Model.train(news.examples(texts), Recipe.of(preset, request.param), time.perf_counter)
    lattice = sausage([{word: 0.7, "a1": 0.2, "": 0.1} for word in said.split()])
    return model, lattice, label


def test_a_lattice_gets_its_label_with_scores_and_evidence(case):
    model, lattice, label = case
    given = model.tag(lattice)
    assert given.label == label
    assert sum(given.scores.values()) == pytest.approx(1, abs=1e-3)
    assert given.confidence == given.scores[label]
    assert set(given.evidence) & {"league", "striker", "coach", "银行", "贷款", "利率"}
    assert model.tag(lattice) == given


def test_saving_and_the_order_of_examples_change_nothing(case):
    model, lattice, _ = case
    examples = list(model.examples())
    random.Random(0).shuffle(examples)
    assert Model.from_bytes(model.to_bytes()).tag(lattice) == model.tag(lattice)
    assert Model.train(examples, model.recipe).tag(lattice)[:-2] == model.tag(lattice)[:-2]


@pytest.mark.parametrize(
    ("speech", "reason"), [("", "silence"), ("um, er", "filler"), ("xylophone zzz", "unfamiliar")]
)
def test_nothing_known_gets_no_label(case, speech, reason):
    given = case[0].tag(speech)
    assert (given.label, given.reason, given.evidence) == (None, reason, [])


def test_a_correction_wins_at_once_and_after_a_refit(case):
    model, lattice = Model.from_bytes(case[0].to_bytes()), case[1]
    model.learn(Example("correction", "new", lattice))
    assert model.tag(lattice).label == "new"
    assert model.refit().tag(lattice).label == "new"
    model.forget("correction")
    assert model.tag(lattice) == case[0].tag(lattice)


@pytest.mark.parametrize(
    ("preset", "message"),
    [
        ("fancy", "expected one of default"),
        ("default,hashing=3-stable", "hashing: expected one of"),
        ("default,colour=red", "got 'colour'"),
        ("paper-lsh,neighbours=many", "neighbours: expected int from 1"),
        ("paper-fast-lsh,key_length=5", "must be even"),
    ],
    ids=str,
)
def test_a_wrong_choice_is_named(preset, message):
    with pytest.raises(ModelError, match=message):
        Recipe.of(preset)
