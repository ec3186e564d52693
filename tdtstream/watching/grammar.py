"""The grammar of queries. It sees only a query's *shape*, so a thousand alike take one parse.

A shape has a character for each piece of the query: ``w`` for a word or a phrase, ``f`` for a
field's name, and ``&|!()`` for the operators and brackets.
"""

from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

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
    try:
        return _parser().parse(shape)  # type: ignore[return-value]
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        raise ShapeError(len(shape) if ended else error.token.start_pos or 0) from None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic", transformer=_Postfix())


@v_args(inline=True)
class _Postfix(Transformer[Token, Steps]):
    def term(self, token: Token) -> Steps:
        return [Slot(token.start_pos or 0)]

    def either(self, left: Steps, right: Steps) -> Steps:
        return [*left, *right, Operator.OR]

    def both(self, left: Steps, right: Steps) -> Steps:
        return [*left, *right, Operator.AND]

    def without(self, steps: Steps) -> Steps:
        return [*steps, Operator.NOT]

    def within(self, field: Token, steps: Steps) -> Steps:
        return [
            Slot(step.term, field.start_pos)
            if isinstance(step, Slot) and step.field is None
            else step
            for step in steps
        ]
