"""What is particular to each language. To add one, or read one better, give it a line in `RULES`.

A language with no line gets the defaults: Snowball's stemmer and stopwords-iso's short words, if
they know its code.
"""

from msgspec import Struct

ENGLISH = "en"
JAPANESE = "ja"
CHINESE = "zh"


class Rules(Struct, frozen=True, kw_only=True):
    #: The first and last code point of a script in which untagged text counts as this language.
    script: tuple[int, int] | None = None
    #: The language whose Snowball stemmer serves, if not its own.
    stemmer: str | None = None
    #: Matches a word with an apostrophe. Its group is the word itself, as in (Ford)'s and l'(eau).
    clitics: str = r"(.+?)(?:'(?:s|d|m|ll|re|ve))*"
    #: Endings that make a whole word a stop word.
    stop_endings: tuple[str, ...] = ()
    #: Stop words to use in place of the published ones.
    stop_words: frozenset[str] = frozenset()
    #: Stop words to add to the short published ones.
    function_words: str = ""
    #: Stop words in lower case, but names with a capital.
    homographs: str = ""
    #: Whether one and a half is written 1.5, and not 1,5.
    decimal_point: bool = False
    #: Whether every noun has a capital, which then does not show a name.
    capitalised_nouns: bool = False
    ignore_accents: bool = False


#: The published English lists include words that matter in news: "fire", "bill", "won", "UK".
ENGLISH_STOP_WORDS = frozenset(
    """
    a about above after again against all also am amid among an and any are as at be because been
    before being below between both but by can cannot could did do does doing down during each few
    for from further had has have having he her here hers herself him himself his how however i if
    in into is it its itself just me might more most must my myself no nor not now of off on once
    only onto or other our ours ourselves out over own said same say says shall she should since so
    some such than that the their theirs them themselves then there these they this those through
    to too under until up upon very via vs was we were what when where whether which while who whom
    whose why will with within without would yet you your yours yourself yourselves
""".split()  # noqa: SIM905
)
_DUTCH_FUNCTION_WORDS = """
    alle daar deze door geen hebben heeft hier maar meer moet naar niet omdat onder over sinds tegen
    tijdens toen tussen veel volgens voor waar waren weer werd werden worden wordt zich zijn zoals
"""
_FRENCH_FUNCTION_WORDS = """
    ainsi alors après aura aussi autre autres avaient avait avant avec avoir cela celle celui cette
    ceux chez comme contre dans depuis donc dont elle elles encore entre étaient était être fait
    leur leurs lors mais même nous parce pendant peut plus pour quand sans selon sera serait seront
    sont sous tous tout toute toutes très vers vous
"""
_GERMAN_FUNCTION_WORDS = """
    aber alle auch beim bereits damit dann dass denn diese diesem diesen dieser dieses doch durch
    eine einem einen einer eines gegen habe haben hatte hatten ihre ihren kann keine können mehr
    nach nicht noch oder ohne schon sein seine seinen seiner seit sich sind soll über unter waren
    wegen weil wenn werden wieder wird worden wurde wurden zwischen
"""
_ITALIAN_FUNCTION_WORDS = """
    agli alla alle allo anche ancora aveva come contro dagli dalla dalle degli della delle dello
    dopo dove durante erano essere hanno loro mentre negli nella nelle nello perché però quando
    quella quello questa queste questi questo sarà senza sono stata sugli sulla sulle tutti tutto
"""
_PORTUGUESE_FUNCTION_WORDS = """
    ainda antes após como contra depois desde deve durante eles entre essa esse esta está estão
    estava este foram isso mais mesmo muito numa onde para pela pelas pelo pelos pode porque quando
    será seus sido sobre suas também todos
"""
_RUSSIAN_FUNCTION_WORDS = """
    более будет будут была были было быть из-за если когда которая которые который между может
    однако около перед после против своей также того только через чтобы этого этой этом этот
"""
_SPANISH_FUNCTION_WORDS = """
    ante antes aunque como contra cuando desde después donde durante ella ellos entre esta está
    estaba están estas este esto estos fueron había hace hacia hasta mientras otra otras otro otros
    para pero porque puede según será sido sobre también tiene toda todas todo todos tras unas unos
"""
_ELISION = r"(?:(?:[cdjlmnst]|un|quest|\w*qu|\w*ll)')?(.+)"

RULES = {
    ENGLISH: Rules(
        stop_endings=("n't",),
        stop_words=ENGLISH_STOP_WORDS,
        homographs="may us",
        decimal_point=True,
        ignore_accents=True,
    ),
    "am": Rules(script=(0x1200, 0x139F)),
    "ar": Rules(script=(0x0600, 0x077F), decimal_point=True),
    "bn": Rules(script=(0x0980, 0x09FF)),
    "bo": Rules(script=(0x0F00, 0x0FFF)),
    "bs": Rules(stemmer="sr"),
    "ca": Rules(clitics=_ELISION),
    "de": Rules(capitalised_nouns=True, function_words=_GERMAN_FUNCTION_WORDS),
    "el": Rules(script=(0x0370, 0x03FF)),
    "es": Rules(function_words=_SPANISH_FUNCTION_WORDS),
    "fr": Rules(clitics=_ELISION, function_words=_FRENCH_FUNCTION_WORDS),
    "ga": Rules(decimal_point=True),
    "gu": Rules(script=(0x0A80, 0x0AFF)),
    "he": Rules(script=(0x0590, 0x05FF), decimal_point=True),
    "hi": Rules(script=(0x0900, 0x097F), decimal_point=True),
    "hr": Rules(stemmer="sr"),
    "hy": Rules(script=(0x0530, 0x058F)),
    "it": Rules(clitics=_ELISION, function_words=_ITALIAN_FUNCTION_WORDS),
    JAPANESE: Rules(),  # Sudachi reads it: see `japanese`.
    "ka": Rules(script=(0x10A0, 0x10FF)),
    "km": Rules(script=(0x1780, 0x17FF)),
    "kn": Rules(script=(0x0C80, 0x0CFF)),
    "ko": Rules(script=(0xAC00, 0xD7FF), decimal_point=True),
    "lb": Rules(capitalised_nouns=True),
    "lo": Rules(script=(0x0E80, 0x0EFF)),
    "ml": Rules(script=(0x0D00, 0x0D7F)),
    "ms": Rules(stemmer="id"),
    "my": Rules(script=(0x1000, 0x109F)),
    "ne": Rules(decimal_point=True),
    "nl": Rules(function_words=_DUTCH_FUNCTION_WORDS),
    "or": Rules(script=(0x0B00, 0x0B7F)),
    "pa": Rules(script=(0x0A00, 0x0A7F)),
    "pt": Rules(function_words=_PORTUGUESE_FUNCTION_WORDS),
    "ru": Rules(script=(0x0400, 0x052F), function_words=_RUSSIAN_FUNCTION_WORDS),
    "si": Rules(script=(0x0D80, 0x0DFF)),
    "ta": Rules(script=(0x0B80, 0x0BFF), decimal_point=True),
    "te": Rules(script=(0x0C00, 0x0C7F)),
    "th": Rules(script=(0x0E00, 0x0E7F), decimal_point=True),
    "tr": Rules(clitics=r"([^']+).*"),
    "zh": Rules(decimal_point=True),
}
