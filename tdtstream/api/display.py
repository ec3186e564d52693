"""A result as Jupyter shows it. Plain SVG has the browser's fonts, and so shows any script."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape

from tdtstream.records.topics import TopicRecord
from tdtstream.steps.outcomes import Outcome

_WIDTH, _LABELS, _MARGIN, _ROW = 960, 400, 44, 24
#: In the widths of a Latin letter.
_LABEL_LENGTH = 56
_STEPS = 120
_TICKS = 5
_COLOUR = "#3b82c4"


@dataclass(frozen=True, repr=False)
class Timeline:
    """A row for each topic, with a dot wherever it had articles. A dot's area is their number."""

    svg: str

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Timeline: show it in a notebook, or write its .svg to a file>"


def draw_timeline(topics: Sequence[TopicRecord], outcomes: Sequence[Outcome]) -> Timeline:
    """Articles without dates are drawn by their place in the input, unless others have one."""
    places: dict[str | None, list[float]] = {topic.topic_id: [] for topic in topics}
    shown = [(n, row) for n, row in enumerate(outcomes) if row.topic_id in places]
    is_dated = any(row.published_at for _, row in shown)
    for number, row in shown:
        if row.outcome == "placed" and (row.published_at or not is_dated):
            places[row.topic_id].append(
                row.published_at.timestamp() if row.published_at else number
            )
    everywhere = [place for each in places.values() for place in each]
    start = min(everywhere, default=0)
    span = max(everywhere, default=0) - start or 1
    steps = {
        topic_id: Counter(round((place - start) / span * _STEPS) for place in each)
        for topic_id, each in places.items()
    }
    most = max((count for each in steps.values() for count in each.values()), default=1)
    ordered = sorted(topics, key=lambda topic: min(places[topic.topic_id], default=math.inf))
    height = (len(topics) + 2) * _ROW
    parts = list(_axis(start, span, is_dated, height))
    for number, topic in enumerate(ordered):
        parts += _row(topic, steps[topic.topic_id], most, (number + 1.5) * _ROW)
    return Timeline(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" role="img" '
        f'width="{_WIDTH}" style="max-width:100%;height:auto;background:#fff" fill="#222" '
        f'font-family="sans-serif" font-size="12"><title>Topics over time</title>'
        f"{''.join(parts)}</svg>"
    )


def summary_html(summary: str, topics: Sequence[TopicRecord], timeline: Timeline) -> str:
    rows = "".join(
        f"<tr><td>{topic.size:,}</td><td style='text-align:left'>{_text(topic.headline)}</td>"
        f"<td style='text-align:left'>{_text(', '.join(topic.keywords))}</td></tr>"
        for topic in topics
    )
    # The classes keep MathJax from setting what lies between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{_text(summary)}</b></p>{timeline.svg}'
        "<table><tr><th>size</th><th style='text-align:left'>headline</th>"
        f"<th style='text-align:left'>keywords</th></tr>{rows}</table></div>"
    )


def _axis(start: float, span: float, is_dated: bool, height: int) -> Iterator[str]:
    pattern = "%Y-%m-%d" if span > _TICKS * 86_400 else "%m-%d %H:%M"
    for tick in range(_TICKS):
        part = tick / (_TICKS - 1)
        x, place = _x(part * _STEPS), start + part * span
        label = (
            datetime.fromtimestamp(place, UTC).strftime(pattern)
            if is_dated
            else f"row {place:,.0f}"
        )
        yield f'<path d="M{x} {_ROW - 4}V{height - _ROW // 2}" stroke="#ddd"/>'
        yield f'<text x="{x}" y="14" text-anchor="middle" fill="#666">{label}</text>'


def _row(topic: TopicRecord, steps: Mapping[int, int], most: int, y: float) -> Iterator[str]:
    yield f"<g><title>{_text(topic.headline)}</title>"
    yield f'<text x="30" y="{y + 4}" text-anchor="end" fill="#666">{topic.size}</text>'
    yield f'<text x="38" y="{y + 4}">{_text(_shortened(topic.headline))}</text>'
    if steps:
        yield f'<path d="M{_x(min(steps))} {y}H{_x(max(steps))}" stroke="{_COLOUR}" opacity=".4"/>'
    for step, count in sorted(steps.items()):
        radius = max(2, (_ROW / 2 - 1) * math.sqrt(count / max(most, 9)))
        yield f'<circle cx="{_x(step)}" cy="{y}" r="{radius:.1f}" fill="{_COLOUR}" opacity=".7"/>'
    yield "</g>"


def _x(step: float) -> int:
    return round(_LABELS + 16 + step / _STEPS * (_WIDTH - _LABELS - 16 - _MARGIN))


def _shortened(headline: str) -> str:
    width = 0.0
    for length, character in enumerate(headline):
        is_wide = unicodedata.east_asian_width(character) in "WF"
        width += 2 if is_wide else 1.35 if character.isupper() else 1
        if width > _LABEL_LENGTH:
            return headline[:length] + "…"
    return headline


def _text(text: str) -> str:
    """XML has no way to hold a control character."""
    return escape("".join(each if each.isprintable() else " " for each in text))
