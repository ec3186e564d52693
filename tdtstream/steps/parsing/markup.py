"""Reduces HTML to its words, and leaves plain text alone even if it has angle brackets."""

import html
import re

from tdtstream.errors import RejectedError
from tdtstream.records.limits import MAX_HTML_PIECES

_BLOCKS = frozenset(
    """address article aside blockquote body br caption center dd details div dl dt figcaption
    figure footer h1 h2 h3 h4 h5 h6 head header hr html li main nav ol option p pre section summary
    table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)
_INLINE = frozenset(
    """a b em embed font i iframe img input link meta small source span strong sub sup u
    wbr""".split()  # noqa: SIM905
)
#: Elements whose content is not prose. HTML reads each as raw text, so none can hold another.
_HIDDEN = ["script", "style", "noframes", "iframe"]

_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w:-]*)\s*>")
_OPENING = re.compile(
    r"""<(?:
        (?P<declaration> !-- | !(?i:doctype) | \?xml )
      | (?P<slash>/)? (?P<name>[A-Za-z][\w:-]*+)
        (?= (?P<quoted> \s++[\w:-]++\s*+=\s*+["'] )
          | (?P<bare> \s*+/?> | \s++[\w-]++= )
          | \s )
    )?""",
    re.VERBOSE,
)
_PIECE = re.compile(r"[^\t\n\f\r /=>]+")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_PARAGRAPH = "\u2029"
_PARAGRAPH_BREAK = re.compile(rf"{_PARAGRAPH}|\n[^\S\n]*+\n")


def strip_markup(text: str) -> str:
    """Return the words of `text`, with one newline between paragraphs if it was HTML."""
    if "<" in text and (words := _read_html(text)) is not None:
        return words
    if "&" not in text:
        return text
    unescaped = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    # Feeds often escape their HTML once more than they should.
    if "&lt;" in text and (words := _read_html(unescaped)) is not None:
        return words
    return unescaped


def _read_html(text: str) -> str | None:
    """Return ``None`` if no angle bracket in `text` opens a tag."""
    closings = set(_CLOSING_TAG.findall(text))
    closed = {name.lower() for name in closings}
    in_capitals = any(name.isupper() for name in closings)
    found = "<![CDATA[" in text

    def flatten(opening: re.Match[str]) -> str:
        # A tree costs quadratic time and memory when it is deep or misnested, and only the order
        # of the words matters. So each tag becomes a stray end tag, which the parser passes over.
        nonlocal found
        if not _is_tag(opening, closed, in_capitals):
            return "&lt;" + opening[0][1:]
        found = True
        name = (opening["name"] or "").lower()
        if name in _HIDDEN and name in closed:
            return opening[0] if opening["slash"] else f"<{name}>"
        if opening["declaration"]:
            return opening[0]
        return f"{_PARAGRAPH}</wbr" if name in _BLOCKS else "</wbr"

    flat = _OPENING.sub(flatten, _CDATA.sub("", text) if found else text)
    if not found:
        return None
    if len(flat) > MAX_HTML_PIECES and len(set(_PIECE.findall(flat))) > MAX_HTML_PIECES:
        # The parser's time grows with the square of the number of different attribute names.
        raise RejectedError(
            "too_long", f"the HTML has more than {MAX_HTML_PIECES:,} different words and attributes"
        )
    from selectolax.lexbor import LexborHTMLParser  # Plain text need not wait for the import.

    document = LexborHTMLParser(flat)
    document.strip_tags(_HIDDEN)
    words = document.text()
    lines = _PARAGRAPH_BREAK.split(words) if _PARAGRAPH in words else words.splitlines()
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _is_tag(opening: re.Match[str], closed: set[str], in_capitals: bool) -> bool:
    """Tell `<p>` and `<a href="…">` from a ticker such as `<DD>`, or from `a<b and c>d`."""
    name = opening["name"]
    if name is None:
        return bool(opening["declaration"])
    if opening["quoted"] or name.lower() in closed:
        return True
    follows_space = opening.string.endswith(" ", 0, opening.start())
    if in_capitals or (name in ("BR", "P") and not follows_space):
        name = name.lower()
    return bool(opening["bare"]) and (name in _BLOCKS or name in _INLINE)
