"""The package's entry point: a title and a text become a `Text`."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from tdtstream.records.analysed import Text, Wording
from tdtstream.settings.text import TextSettings
from tdtstream.text.assembly import Assembler
from tdtstream.text.characters import character_table, to_codes
from tdtstream.text.languages import JAPANESE
from tdtstream.text.lexicon import Lexicon
from tdtstream.text.limits import check_words
from tdtstream.text.pages import Page, Written, paginate
from tdtstream.text.scanning import Scanner
from tdtstream.text.user_dictionary import UserDictionary
from tdtstream.text.wording import wordings_of
from tdtstream.text.words import WordReader

if TYPE_CHECKING:
    from tdtstream.text.japanese import JapaneseReader


class TextAnalyser:
    """Its results depend only on the article and the settings. Each thread needs its own."""

    def __init__(self, settings: TextSettings) -> None:
        self._table = character_table()
        self._scanner = Scanner(self._table)
        self._lexicon = Lexicon(self._table)
        self._assembler = Assembler(self._table)
        self._reader = cache(WordReader)
        path = settings.user_dictionary
        self._user_dictionary = UserDictionary(path) if path else None

    def analyse(self, title: str, text: str, lang: str | None) -> Text:
        """Raises `RejectedError` for an article past `MAX_WORDS` or `MAX_CHARACTERS`."""
        return self.analyse_all([(title, text, lang)])[0]

    def analyse_all(self, articles: Iterable[Written]) -> list[Text]:
        """As `analyse` on each, and several times as fast when they are short."""
        return [text for text, _ in self.read_all(articles)]

    def read_all(self, articles: Iterable[Written]) -> list[tuple[Text, Wording]]:
        """As `analyse_all`, with the wording of each article too."""
        return [each for page in paginate(articles) for each in self._read(page)]

    def _read(self, page: Page) -> Iterable[tuple[Text, Wording]]:
        text, reader = "".join(page.articles), self._reader(page.language)
        codes, japanese = to_codes(text), page.language == JAPANESE
        spans, sentences = self._scanner.scan(codes, reader.sense, japanese)
        if japanese:
            spans, entries = self._japanese.read(page, codes, spans)
            check_words(len(spans))
            if self._user_dictionary:
                spans, entries = self._user_dictionary.extend(text, spans, entries)
        else:
            entries = self._lexicon.look_up(codes, spans, lambda _, words: map(reader.read, words))
        texts = self._assembler.assemble(page, codes, spans, entries, sentences)
        return zip(texts, wordings_of(page, spans), strict=True)

    @cached_property
    def _japanese(self) -> "JapaneseReader":
        from tdtstream.text.japanese import JapaneseReader

        return JapaneseReader(self._table, self._lexicon, self._reader(JAPANESE))
