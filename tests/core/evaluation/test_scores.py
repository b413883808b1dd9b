import random

import pytest
from sklearn.metrics import precision_recall_fscore_support

from latticetag.core import Label, Story
from latticetag.core.evaluation import scores
from latticetag.core.evaluation.broadcast import Followed, score_broadcast
from latticetag.core.evaluation.folds import assign_folds

BLANK = Label(*[None] * len(Label._fields))


def test_scores_equal_scikit_learns_with_null_as_a_miss():
    draw = random.Random(0)
    truth, answers = draw.choices("abc", k=200), draw.choices(["a", "b", "d", None], k=200)
    expected = precision_recall_fscore_support(
        truth, [answer or "-" for answer in answers], labels=list("abc"), zero_division=0
    )
    for score, *reference in zip(
        scores.label_scores(truth, answers).values(), *expected, strict=True
    ):
        assert score == pytest.approx(tuple(reference))


def test_calibration_error_weighs_each_bins_gap_by_its_size():
    labels = [
        BLANK._replace(confidence=c, scores={"a": c, "b": 1 - c}) for c in (0.9, 0.9, 0.9, 0.6)
    ]
    bins = scores.reliability("aaba", labels)
    assert scores.calibration_error(bins) == pytest.approx((3 * (0.9 - 2 / 3) + 0.4) / 4)


def test_boundaries_delay_and_flicker():
    truth = "aaabbbccc"
    live = [BLANK._replace(label=label) for label in "aaaabbbab"]
    stories = [Story(label, "", 0, 0, None, label, 1, [], []) for label in "aaabbbbcc"]
    found = score_broadcast(truth, truth, Followed(live, stories))
    assert found[2:] == (0.5, 1.0, 0.5, 1, 1.5)


def test_folds_spread_each_label_and_keep_groups_whole():
    groups = [place // 2 for place in range(24)]
    folds = assign_folds("a" * 12 + "b" * 12, groups, 3)
    assert folds[::2] == folds[1::2]
    assert sorted(folds[:12]) == sorted(folds[12:]) == [0] * 4 + [1] * 4 + [2] * 4
