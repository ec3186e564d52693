import numpy as np
import pytest

from tdtstream.records.analysed import TermKind
from tdtstream.settings.text import TextSettings
from tdtstream.text import TextAnalyser


class Reading:
    """A `Text` as plain lists."""

    def __init__(self, text):
        self.text = text
        self.lang = text.lang
        self.terms = np.frombuffer(text.terms, "<u4").tolist()
        self.indices = np.frombuffer(text.tokens, "<u2").tolist()
        self.tokens = [self.terms[index] for index in self.indices]
        spellings = text.words()
        self.words = [spellings[index] for index in self.indices]
        kinds = list(zip(spellings, text.kinds, strict=True))
        self.names = {word for word, kind in kinds if kind == TermKind.NAME}
        self.numbers = {word for word, kind in kinds if kind == TermKind.NUMBER}
        self.sentence_ends = np.frombuffer(text.sentence_ends, "<u2").tolist()
        self.sentence_hashes = np.frombuffer(text.sentence_hashes, "<u8").tolist()


@pytest.fixture(scope="session")
def new_reader():
    def make(**settings):
        analyser = TextAnalyser(TextSettings(**settings))
        return lambda text, lang=None, title="": Reading(analyser.analyse(title, text, lang))

    return make


@pytest.fixture(scope="session")
def read(new_reader):
    return new_reader()
