"""How Sudachi is set up and fed, since it is most of the cost of Japanese."""

import json
import re
from importlib.resources import files

from sudachipy import Dictionary, Morpheme, Tokenizer

from tdtstream.text.limits import LONGEST_WORD, check_words

#: What Sudachi is given at once: 300 characters and the rest of their last sentence, but 2,000 at
#: most. It is quickest on a few sentences. It also refuses more than 49,149 bytes, and its time
#: grows with the square of a run of katakana.
_PASSAGE = re.compile(r".{1,300}[^。\n]{0,1700}(?P<stop>[。\n])?", re.DOTALL)


class Splitter:
    """Reads text that is already normalised and case-folded, which Sudachi need not do again."""

    def __init__(self) -> None:
        # Joining numerals would take a fifth of Sudachi's time. So words are split without that
        # plugin, and a second tokenizer reads each new number.
        self._words = _tokenizer(without={"DefaultInputTextPlugin", "JoinNumericPlugin"})
        self._numbers = _tokenizer(without={"DefaultInputTextPlugin"})

    def split(self, text: str) -> list[Morpheme]:
        """Morphemes that cover the whole of `text`. A number may be split into several."""
        morphemes: list[Morpheme] = []
        start = 0
        while passage := _PASSAGE.match(text, start):
            morphemes += self._words.tokenize(passage[0])
            start = passage.end()
            if start < len(text) and not passage["stop"] and len(morphemes[-1]) <= LONGEST_WORD:
                start -= len(morphemes.pop())  # It may have been cut in two.
            check_words(len(morphemes))
        return morphemes

    def in_digits(self, number: str) -> str:
        """12000 for 1万2000 and for 一万二千."""
        return "".join(each.normalized_form() for each in self._numbers.tokenize(number))


def _tokenizer(without: set[str]) -> Tokenizer:
    """Sudachi as it is shipped, but for some plugins."""
    shipped = json.loads((files("sudachipy") / "resources/sudachi.json").read_bytes())
    config = {
        stage: [each for each in shipped[stage] if each["class"].rpartition(".")[2] not in without]
        for stage in ("inputTextPlugin", "oovProviderPlugin", "pathRewritePlugin")
    }
    # The shortest units match best: one report writes 都知事選 and the next 知事選挙.
    return Dictionary(config=json.dumps(config)).tokenizer(
        "A", fields={"pos", "normalized_form", "dictionary_form"}
    )
