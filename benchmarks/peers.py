"""What a user would build without latticetag: scikit-learn on the recogniser's best path."""

import re

from pypinyin import lazy_pinyin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

PASSAGE_WORDS = 50


def linear_svm(cost=1.0, class_weight="balanced", **terms):
    vectoriser = TfidfVectorizer(sublinear_tf=True, **terms)
    return make_pipeline(vectoriser, LinearSVC(C=cost, class_weight=class_weight))


class Peer:
    """Words for English, in passages. Toneless syllables and their pairs for Mandarin."""

    def __init__(self, units):
        self.pinyin = units == "pinyin"
        syllables = {"ngram_range": (1, 2), "token_pattern": "[a-z]+"}
        self.svm = linear_svm(0.3, **(syllables if self.pinyin else {}))

    def fit(self, examples):
        pairs = [(text, each.label) for each in examples for text in self._passages(each.content)]
        self.svm.fit(*zip(*pairs, strict=True))
        return self

    def predict(self, transcripts):
        return self.svm.predict(transcripts).tolist()

    def _passages(self, text):
        if self.pinyin:
            return [text if text.isascii() else " ".join(lazy_pinyin(text, errors="ignore"))]
        return re.findall(rf"(?:\S+\s*){{1,{PASSAGE_WORDS}}}", text)
