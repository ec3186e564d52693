"""The detection error trade-off (DET) curve: misses against false alarms, on normal scales."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise
from statistics import NormalDist
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from tdtstream.evaluation.trial import Result

_WIDTH, _HEIGHT = 720, 520
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 600, 20, 460
#: Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
_RATES = (
    *(10.0**power for power in range(-9, -1)),
    *(0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95),
    *(1 - 10.0**power for power in range(-2, -7, -1)),
)
#: Rates of 0 and 1 are infinitely far off on a normal scale. Each that occurs gets a line of its
#: own, this far beyond the grid, and the curve is dashed on its way there.
_OFF_SCALE = (0.0, 1.0)
_GAP = 50
#: A point nearer than this to the last label gets none, since they would overprint.
_LABEL_ROOM = 14


class _Axis(NamedTuple):
    ticks: Sequence[float]
    #: The places of the first and last ticks.
    start: float
    end: float
    off_scale: Mapping[float, float]

    @classmethod
    def around(cls, rates: Sequence[float], start: float, end: float) -> "_Axis":
        """An axis that takes in all the rates, between these two places on the page."""
        on_scale = [rate for rate in rates if rate not in _OFF_SCALE] or [0.01]
        first = max((i for i, tick in enumerate(_RATES[:-1]) if tick <= min(on_scale)), default=0)
        beyond = (i for i, tick in enumerate(_RATES) if i > first and tick >= max(on_scale))
        gap = math.copysign(_GAP, end - start)
        return cls(
            _RATES[first : next(beyond, len(_RATES)) + 1],
            start + gap * (0 in rates),
            end - gap * (1 in rates),
            {rate: at for rate, at in zip(_OFF_SCALE, (start, end), strict=True) if rate in rates},
        )

    def place(self, rate: float) -> float:
        if rate in self.off_scale:
            return self.off_scale[rate]
        z, z_low, z_high = map(NormalDist().inv_cdf, (rate, self.ticks[0], self.ticks[-1]))
        return round(self.start + (self.end - self.start) * (z - z_low) / (z_high - z_low), 1)


def draw_det(curves: Mapping[str, Sequence[Result]]) -> str:
    """An SVG image with a line for each named sweep. Its points are labelled by threshold."""
    everything = [result.figures for results in curves.values() for result in results]
    across = _Axis.around([each.false_alarm for each in everything], _LEFT, _RIGHT)
    up = _Axis.around([each.miss for each in everything], _BOTTOM, _TOP)
    page = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}")
    _add(page, "title", "Misses against false alarms, by threshold")
    _add(page, "rect", width=_WIDTH, height=_HEIGHT, fill="white")
    plot = _add(page, "g", font_family="sans-serif", font_size=13)
    _draw_grid(plot, across, up)
    for row, (name, colour) in enumerate(zip(curves, cycle(_COLOURS))):
        curve = _add(plot, "g", fill=colour)
        _add(curve, "text", name, x=_RIGHT + 30, y=_TOP + 14 + 20 * row, font_weight="bold")
        _draw_curve(curve, curves[name], colour, across, up)
    return tostring(page, encoding="unicode") + "\n"


def _draw_curve(
    curve: Element, results: Sequence[Result], colour: str, across: _Axis, up: _Axis
) -> None:
    for before, after in pairwise(map(_rates, results)):
        (x1, y1), (x2, y2) = ((across.place(x), up.place(y)) for x, y in (before, after))
        line = _add(curve, "line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=2)
        if any(rate in _OFF_SCALE for rate in before + after):
            line.set("stroke-dasharray", "3 4")
    labelled = (-math.inf, -math.inf)
    for result in results:
        false_alarm, miss = _rates(result)
        x, y = across.place(false_alarm), up.place(miss)
        dot = _add(curve, "circle", cx=x, cy=y, r=3.5)
        _add(dot, "title", f"{result.threshold:g}: miss {miss:.4f}, false alarm {false_alarm:.3g}")
        if math.dist((x, y), labelled) >= _LABEL_ROOM:
            _add(curve, "text", f"{result.threshold:g}", x=x + 6, y=y - 6, font_size=11)
            labelled = x, y


def _rates(result: Result) -> tuple[float, float]:
    return result.figures.false_alarm, result.figures.miss


def _draw_grid(plot: Element, across: _Axis, up: _Axis) -> None:
    lines, labels = _add(plot, "g", stroke="#ddd"), _add(plot, "g", text_anchor="middle")
    for rate in (*across.ticks, *across.off_scale):
        x = across.place(rate)
        _add(lines, "line", x1=x, x2=x, y1=_TOP, y2=_BOTTOM)
        _add(labels, "text", f"{100 * rate:g}", x=x, y=_BOTTOM + 20)
    for rate in (*up.ticks, *up.off_scale):
        y = up.place(rate)
        _add(lines, "line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y)
        _add(labels, "text", f"{100 * rate:g}", x=_LEFT - 8, y=y + 4, text_anchor="end")
    _add(labels, "text", "false alarm (%)", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 45)
    _add(labels, "text", "miss (%)", transform=f"translate(20 {(_TOP + _BOTTOM) / 2}) rotate(-90)")


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, named)
    element.text = text
    return element
