"""The way in: a title and a text become a `Text`."""

from functools import cached_property
from typing import TYPE_CHECKING

from tdtstream.records.analysed import Text
from tdtstream.settings.text import TextSettings
from tdtstream.text.assembly import assemble
from tdtstream.text.characters import character_table, normalise, to_codes
from tdtstream.text.languages import JAPANESE, language_of_script, language_of_tag
from tdtstream.text.lexicon import Lexicon
from tdtstream.text.limits import check_characters, check_words
from tdtstream.text.scanning import scan
from tdtstream.text.stemming import WordReader
from tdtstream.text.user_dictionary import UserDictionary

if TYPE_CHECKING:
    from tdtstream.text.japanese import JapaneseReader


class TextAnalyser:
    """Its results depend only on the article and the settings. Each thread needs its own."""

    def __init__(self, settings: TextSettings) -> None:
        self._table = character_table()
        self._lexicon = Lexicon(self._table)
        self._readers: dict[str, WordReader] = {}
        path = settings.user_dictionary
        self._user_dictionary = UserDictionary(path) if path else None

    def analyse(self, title: str, text: str, lang: str | None) -> Text:
        """Raises `RejectedError` for an article past `MAX_WORDS` or `MAX_CHARACTERS`."""
        check_characters(len(title) + len(text))
        # The title is the first line.
        article = normalise(title.replace("\n", " ") + "\n" + text)
        check_characters(len(article) - 1)
        language = (lang and language_of_tag(lang)) or language_of_script(article)
        reader = self._reader(language)

        codes = to_codes(article)
        spans, sentences = scan(codes, self._table, reader.sense, language == JAPANESE)
        check_words(len(spans))
        if language == JAPANESE:
            spans, entries = self._japanese.read(article, codes, spans)
            check_words(len(spans))
            if self._user_dictionary:
                spans, entries = self._user_dictionary.extend(article, spans, entries)
        else:
            entries = self._lexicon.look_up(codes, spans, reader.read)
        title_end = article.index("\n")
        return assemble(language, codes, self._table, title_end, spans, entries, sentences)

    def _reader(self, language: str) -> WordReader:
        if language not in self._readers:
            self._readers[language] = WordReader(language)
        return self._readers[language]

    @cached_property
    def _japanese(self) -> "JapaneseReader":
        from tdtstream.text.japanese import JapaneseReader

        return JapaneseReader(self._table, self._lexicon, self._reader(JAPANESE))
