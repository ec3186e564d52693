"""The grammar of queries. It sees only a query's *shape*, so a thousand alike take one parse.

A shape has a character for each piece of the query: ``w`` for a word or a phrase, ``f`` for a
field's name, and ``&|!()`` for the operators and brackets.
"""

from enum import IntEnum
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = """
    ?any: all | any "|" all -> either
    ?all: one | all "&"? one -> both
    ?one: TERM -> term
        | "!" one -> without
        | FIELD one -> within
        | "(" any ")"
    TERM: "w"
    FIELD: "f"
"""


class Operator(IntEnum):
    AND = 1
    OR = 2
    NOT = 3


class Slot(NamedTuple):
    """Where in the shape a term is, and the field that it falls under."""

    term: int
    field: int | None = None


#: In postfix order.
Steps = list[Slot | Operator]


class ShapeError(Exception):
    def __init__(self, at: int) -> None:
        #: The piece that does not fit, or the length of a shape that ends too soon.
        self.at = at


@lru_cache(maxsize=4096)
def parse_shape(shape: str) -> Steps:
    # Imported only now, so that a run with no watch starts sooner.
    from lark import UnexpectedToken

    try:
        return _parser().parse(shape)  # type: ignore[return-value]
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        raise ShapeError(len(shape) if ended else error.token.start_pos or 0) from None


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic", transformer=_Postfix())


class _Postfix:
    """The parser calls the method of each rule with that rule's parts."""

    def term(self, parts: list[Any]) -> Steps:
        return [Slot(parts[0].start_pos)]

    def either(self, parts: list[Steps]) -> Steps:
        return [*parts[0], *parts[1], Operator.OR]

    def both(self, parts: list[Steps]) -> Steps:
        return [*parts[0], *parts[1], Operator.AND]

    def without(self, parts: list[Steps]) -> Steps:
        return [*parts[0], Operator.NOT]

    def within(self, parts: list[Any]) -> Steps:
        field, steps = parts
        return [
            Slot(step.term, field.start_pos)
            if isinstance(step, Slot) and step.field is None
            else step
            for step in steps
        ]
