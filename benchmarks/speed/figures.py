"""A measured figure, with its spread and its target."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

HEADER = "| what | median (range) | target | | detail |\n|---|--:|--:|---|---|"


@dataclass(frozen=True)
class Figure:
    what: str
    values: Sequence[float]
    unit: str = "×"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        value = median(self.values)
        too_low = self.at_least is not None and value < self.at_least
        too_high = self.at_most is not None and value > self.at_most
        return not (too_low or too_high)

    def row(self, judged: bool) -> str:
        measured = f"{_short(median(self.values))} {self.unit}"
        if len(self.values) > 1:
            measured += f" ({_short(min(self.values))} to {_short(max(self.values))})"
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = ", ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        verdict = ("met" if self.met else "MISSED") if target and judged else ""
        return f"| {self.what} | {measured} | {target} | {verdict} | {self.detail} |"


def ratios(numerators: Sequence[float], denominators: Sequence[float]) -> list[float]:
    """Round by round, so that a drift in the machine's speed cancels."""
    return [above / below for above, below in zip(numerators, denominators, strict=True)]


def rate(seconds_each: Sequence[float]) -> str:
    return f"{1 / median(seconds_each):,.0f}/s"


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
