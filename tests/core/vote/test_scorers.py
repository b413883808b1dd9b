import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from latticetag.core.sparse import Rows
from latticetag.core.vote import linear
from latticetag.core.vote.ballot import correction, label_importance, vote_shares
from latticetag.core.vote.calibration import fit_mixture, softmax
from latticetag.core.vote.decider import TrainingSet
from latticetag.core.vote.nearest import majority
from latticetag.core.vote.spaces import KdTree, LabelSpaces
from latticetag.core.weights.tfidf import Vectors

ROWS, COLUMNS = 120, 30
MATRIX = normalize(random_array((ROWS, COLUMNS), density=0.3, rng=0, format="csr", dtype="f4"))
LABELS = (MATRIX @ np.random.default_rng(0).normal(size=(COLUMNS, 3))).argmax(axis=1).astype("i4")
VECTORS = Rows(MATRIX.indptr.astype("i8"), MATRIX.indices.astype("i4") + 1, MATRIX.data)
PROBLEM = (VECTORS, LABELS, np.ones(ROWS, "f4"), COLUMNS + 1)
TRAINING = TrainingSet(Vectors(VECTORS, None, None), COLUMNS + 1, list("abc"), LABELS, *[None] * 3)


def one(row):
    return Vectors(VECTORS.row(row), None, None)


def test_the_svm_converges_to_liblinears():
    svm = linear.Svm(*PROBLEM)
    svm.fit(np.arange(ROWS), passes=60)
    reference = LinearSVC(C=linear.SVM_COST, intercept_scaling=0.1**0.5, tol=1e-8).fit(
        MATRIX, LABELS
    )
    margins = linear.linear_scores(*VECTORS, svm.weights) + svm.bias
    assert margins == pytest.approx(reference.decision_function(MATRIX), abs=1e-3)


def test_naive_bayes_equals_scikit_learns():
    weights = linear.bayes_weights(*PROBLEM, np.arange(ROWS))
    reference = MultinomialNB(alpha=linear.BAYES_SMOOTHING).fit(MATRIX, LABELS).feature_log_prob_
    assert weights[1:] == pytest.approx((reference - reference.mean(axis=0)).T, abs=1e-4)
    assert not weights[0].any()


def test_calibration_recovers_the_weights_that_made_the_labels():
    draw, true = np.random.default_rng(0), np.array([1.2, 0.5])
    scores = draw.normal(size=(5000, 4, 2))
    labels = np.array([draw.choice(4, p=chances) for chances in softmax(scores @ true)])
    assert fit_mixture(scores, labels, np.ones(2)) == pytest.approx(true, abs=0.06)


def test_near_neighbours_and_small_labels_count_for_more():
    voters = [("a", 0.6, 0), ("b", 0.3, 0), ("b", 0.3, 0)]
    even = vote_shares(voters, label_importance({"a": 10, "b": 10}), faint=0.05)
    assert even == pytest.approx({"a": 0.8, "b": 0.2}, abs=0.01)
    uneven = vote_shares(voters, label_importance({"a": 40, "b": 10}), faint=0.05)
    assert uneven["b"] == pytest.approx(0.5, abs=0.01)


def test_distant_neighbours_leave_most_of_the_vote_uncast():
    assert vote_shares([("a", 0.3, 0)], {"a": 1.0}, faint=0.3) == {"a": 0.5}
    assert vote_shares([("a", 0.1, 0)], {"a": 1.0}, faint=0.3)["a"] < 0.05


def test_only_a_near_duplicate_taught_after_training_corrects():
    assert correction([("a", 1.0, 0), ("b", 0.95, 7), ("c", 0.95, 5)]) == "b"
    assert correction([("a", 1.0, 0), ("b", 0.8, 7)]) is None
    assert correction([("b", 0.5, 7)]) is None


@pytest.mark.parametrize(("voters", "winner"), [("abb", "b"), ("abba", "a"), ("a", "a")])
def test_n_nearest_takes_the_commonest_label_and_then_the_nearest(voters, winner):
    odds = majority(voters)
    assert max(odds, key=odds.get) == winner


def test_the_svd_image_is_equation_6():
    spaces = LabelSpaces.by_svd(TRAINING, rank=COLUMNS)
    rows = MATRIX[LABELS[0] == LABELS].toarray()
    _, strengths, terms = np.linalg.svd(rows, full_matrices=False)
    expected = (rows[0] @ terms.T / strengths * len(rows) ** 0.5)[:5]
    image = linear.linear_scores(*VECTORS.row(0), spaces.basis).reshape(3, -1)[LABELS[0], :5]
    assert abs(image) == pytest.approx(abs(expected), abs=1e-3)


def test_nmf_projects_on_a_non_negative_basis_as_in_equation_9():
    spaces = LabelSpaces.by_nmf(TRAINING, rank=8)
    assert spaces.basis.min() >= 0
    images = MATRIX @ spaces.basis[1:]
    chosen = [np.argmax(spaces.scores(one(row))) for row in range(ROWS)]
    assert chosen == (images @ spaces.centres.T).argmax(axis=1).tolist()
    assert np.mean(chosen == LABELS) > 0.5


def test_the_kd_tree_finds_each_row_itself():
    tree = KdTree.fit(TRAINING, rank=COLUMNS, voters=1)
    assert [np.argmax(tree.scores(one(row))) for row in range(ROWS)] == LABELS.tolist()
