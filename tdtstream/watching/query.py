"""Turns a query, as Lucene's users write it, into terms and operators."""

import re
from functools import lru_cache
from typing import NamedTuple, NoReturn

from tdtstream.errors import TdtstreamError
from tdtstream.records.limits import (
    MAX_QUERY_CHARACTERS,
    MAX_QUERY_NESTING,
    MAX_QUERY_TERMS,
    MAX_WATCHES,
)
from tdtstream.watching.grammar import Operator, ShapeError, Slot, parse_shape

#: Fields that hold words, and those that are compared whole.
ANYWHERE, TITLE, SOURCE = "", "title", "source"
LANG, TAG, STREAM = LABELS = ("lang", "tag", "stream")
_FIELDS = (TITLE, SOURCE, *LABELS)
#: Names a term by its number. Only the watches in `follows` have a use for it.
TERM = "term"

#: What word processors and Japanese keyboards put for the syntax. Each character keeps its place.
_AS_TYPED = str.maketrans("“”„«»＂「」（）：＊\u200b\ufeff", '""""""""():*  ')
_PIECE = re.compile(
    r"""
      (?P<bracket>[()])
    | (?P<operator>&&|\|\||(?:AND|OR|NOT)(?![^\s()"])|[-!](?=[^\s)]))
    | (?P<field>[A-Za-z_]+):
    | "(?P<phrase>(?:\\.|[^"\\])*)"
    | (?P<required>\+(?=[^\s)]))
    | (?P<word>(?:\\.|[^\s()"])+)
    | (?P<unclosed>")
    """,
    re.VERBOSE | re.DOTALL,
)
_SYMBOLS = {"AND": "&", "&&": "&", "OR": "|", "||": "|", "NOT": "!", "-": "!", "!": "!"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_SPECIAL = re.compile(r"\\.|([*?~^\[\]{}|,;])", re.DOTALL)
_LETTER = re.compile(r"[^\W_]")
_UNSUPPORTED = {
    "*": "* can only end a word, outside quotes",
    "?": "? is not supported: end the word with *, or put it in quotes",
    "~": "fuzzy and proximity searches (~) are not supported",
    "^": "boosts (^) are not supported",
    "|": "write OR between alternatives",
    **dict.fromkeys(",;", "write AND or OR between terms, or put a name in quotes"),
    **dict.fromkeys("[]{}", "ranges are not supported, and groups take round brackets"),
}
#: Characters shown on each side of a mistake.
_EXCERPT = 30


class Term(NamedTuple):
    """A word or a phrase to look for."""

    field: str
    text: str
    quoted: bool
    prefix: bool


#: In postfix order.
Query = tuple[Term | Operator, ...]


class QueryError(TdtstreamError):
    """A query cannot be used. The message shows the place."""

    def __init__(self, problem: str, query: str, at: int) -> None:
        super().__init__(problem, query, at)
        #: The index of the character at fault.
        self.at = at

    def __str__(self) -> str:
        problem, query, at = self.args
        before = "…" * (at > _EXCERPT) + query[max(at - _EXCERPT, 0) : at]
        after = query[at : at + _EXCERPT] + "…" * (at + _EXCERPT < len(query))
        excerpt = "".join(c if c.isprintable() else " " for c in f"{before}▸{after}")
        return f"{problem}, at character {at + 1}: {excerpt}"


@lru_cache(maxsize=MAX_WATCHES)  # A query is read to be checked, and again to be filed.
def parse_query(query: str) -> Query:
    """Raises `QueryError`."""
    return _Reading(query).parse()


class _Reading:
    def __init__(self, query: str) -> None:
        self._query = query
        if len(query) > MAX_QUERY_CHARACTERS:
            problem = f"a query may have {MAX_QUERY_CHARACTERS:,} characters at most"
            self._refuse(problem, MAX_QUERY_CHARACTERS)
        plain = query if query.isascii() else query.translate(_AS_TYPED)
        # Neighbours mean AND, so Lucene's + adds nothing. Nor does the & of Procter & Gamble.
        self._pieces = [
            piece
            for piece in _PIECE.finditer(plain)
            if piece.lastgroup != "required" and piece["word"] not in ("&", "-")
        ]
        self._shape = "".join(map(self._symbol, self._pieces))

    def parse(self) -> Query:
        self._check_size()
        try:
            steps = parse_shape(self._shape)
        except ShapeError as error:
            self._refuse_shape(error.at)
        query = tuple([self._term(step) if isinstance(step, Slot) else step for step in steps])
        if "!" in self._shape and not _needs_a_term(query):
            problem = "NOT can only narrow a query: name something that must be there, too"
            self._refuse(problem, self._pieces[self._shape.index("!")].start())
        return query

    def _symbol(self, piece: re.Match[str]) -> str:
        match piece.lastgroup:
            case "word" | "phrase":
                return "w"
            case "field" if piece["field"].lower() not in (*_FIELDS, TERM):
                known = ", ".join(f"{field}:" for field in _FIELDS)
                problem = f"unknown field (use quotes for a colon, or one of {known})"
                self._refuse(problem, piece.start())
            case "field":
                return "f"
            case "unclosed":
                self._refuse("this quote is never closed", piece.start())
        return _SYMBOLS.get(piece[0], piece[0])

    def _check_size(self) -> None:
        if len(self._shape) <= MAX_QUERY_NESTING:
            return
        depth = terms = 0
        for symbol, piece in zip(self._shape, self._pieces, strict=True):
            depth += (symbol == "(") - (symbol == ")")
            terms += symbol in "w!f"
            if depth > MAX_QUERY_NESTING:
                self._refuse(f"brackets may nest {MAX_QUERY_NESTING} deep at most", piece.start())
            if terms > MAX_QUERY_TERMS:
                problem = f"a query may have {MAX_QUERY_TERMS:,} terms, fields and NOTs at most"
                self._refuse(problem, piece.start())

    def _term(self, slot: Slot) -> Term:
        piece = self._pieces[slot.term]
        field = ANYWHERE if slot.field is None else self._pieces[slot.field]["field"].lower()
        quoted = piece.lastgroup == "phrase"
        text = piece["phrase" if quoted else "word"]
        prefix = not quoted and text.endswith("*") and not text.endswith("\\*")
        text = text[:-1] if prefix else text
        if not text.isalnum():
            self._check_characters(text, piece.start() + quoted, quoted)
            text = _ESCAPE.sub(r"\1", text) if "\\" in text else text
            if not _LETTER.search(text):
                self._refuse("there is no letter or digit to look for", piece.start())
        if not quoted and text in ("or", "not") and 0 < slot.term < len(self._pieces) - 1:
            problem = f'write {text.upper()} for the operator, or "{text}" for the word'
            self._refuse(problem, piece.start())
        if prefix and field in LABELS:
            self._refuse(f"{field}: takes a whole name, without *", piece.end() - 1)
        if field == TERM and not re.fullmatch("[0-9]{1,10}", piece[0]):
            self._refuse("term: takes a number (use quotes for a colon)", piece.start())
        if field == LANG:
            text = self._language(text, piece.start())
        return Term(field, text, quoted, prefix)

    def _check_characters(self, text: str, start: int, quoted: bool) -> None:
        for special in _SPECIAL.finditer(text):
            symbol, at = special[1], special.start()
            if symbol == "," and text[at - 1 : at + 2 : 2].isdigit() and at + 1 < len(text):
                continue  # 12,000
            if symbol == "*" or (symbol and not quoted):
                self._refuse(_UNSUPPORTED[symbol], start + at)

    def _language(self, tag: str, at: int) -> str:
        from tdtstream.text.language_tags import language_of_tag  # It brings numba.

        return language_of_tag(tag) or self._refuse("lang: takes a code, such as en or ja", at)

    def _refuse_shape(self, index: int) -> NoReturn:
        shape = self._shape
        if not shape:
            self._refuse("the query is empty", 0)
        if index == len(shape) and shape[-1] in "w)":
            self._refuse("this bracket is never closed", self._pieces[_unclosed(shape)].start())
        if index == len(shape):
            self._refuse("a word or a phrase is missing", len(self._query))
        stray = shape[index] == ")" and shape.count("(", 0, index) == shape.count(")", 0, index)
        problem = "this bracket was never opened" if stray else "a word or a phrase is missing"
        self._refuse(problem, self._pieces[index].start())

    def _refuse(self, problem: str, at: int) -> NoReturn:
        raise QueryError(problem, self._query, at)


def _unclosed(shape: str) -> int:
    opened = []
    for index, symbol in enumerate(shape):
        if symbol == "(":
            opened.append(index)
        elif symbol == ")":
            opened.pop()
    return opened[-1]


def _needs_a_term(query: Query) -> bool:
    """Whether an article can match only by having something, so that the index can find it."""
    needs: list[bool] = []
    for step in query:
        if step is Operator.AND:
            needs.append(needs.pop() | needs.pop())
        elif step is Operator.OR:
            needs.append(needs.pop() & needs.pop())
        elif step is Operator.NOT:
            needs[-1] = False
        else:
            needs.append(True)
    return needs[0]
