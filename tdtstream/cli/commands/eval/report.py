"""What `eval` prints."""

from collections.abc import Iterator, Sequence

import msgspec

from tdtstream.cli.terminal import escape_controls
from tdtstream.evaluation import Figures, Mistake, Result, StorylineFigures
from tdtstream.settings.detector import DetectorSettings

_PARTS_SHOWN = 4
_HEADLINE_LENGTH = 100


def as_json_lines(results: Sequence[Result], settings: DetectorSettings, runs: int) -> str:
    objects = (
        {
            "measure": settings.measure,
            "granularity": settings.granularity,
            "threshold": result.threshold,
            "runs": runs,
            **msgspec.to_builtins(result.figures),
            **msgspec.to_builtins(result.storylines or {}),
            "merges": result.merges,
            "splits": result.splits,
        }
        for result in results
    )
    return "".join(escape_controls(msgspec.json.encode(each).decode()) + "\n" for each in objects)


def as_text(results: Sequence[Result], settings: DetectorSettings, runs: int) -> str:
    best = max(results, key=lambda result: result.figures.b3_f1)
    figures = best.figures
    heading = [
        f"{figures.articles:,.0f} articles in {figures.gold_topics:,.0f} gold topics"
        + (f", as means over {runs} splits" if runs > 1 else ""),
        f"measure {settings.measure}, granularity {settings.granularity}",
    ]
    where = " in the first split" if runs > 1 else ""
    blocks = [
        heading,
        _sweep(results) if len(results) > 1 else (),
        _figures(best, " has the best F1" if len(results) > 1 else ""),
        _storylines(best.storylines) if best.storylines else (),
        _mistakes(f"Worst merges{where}", "precision", "one found topic", best.merges),
        _mistakes(f"Worst splits{where}", "recall", "one gold topic", best.splits),
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def storylines_alone(figures: StorylineFigures, as_json: bool) -> str:
    lines = [msgspec.json.encode(figures).decode()] if as_json else _storylines(figures)
    return "\n".join(lines) + "\n"


def _storylines(figures: StorylineFigures) -> Iterator[str]:
    yield f"gold storylines        {figures.gold_storylines:,}"
    yield f"storyline F1           {figures.storyline_f1:.4f}"
    yield f"  with flat topics     {figures.storyline_f1_if_flat:.4f}"
    yield f"largest storyline      {figures.largest_storyline:,}"
    yield f"alerted in time        {figures.alerted:.1%}"
    yield f"alerts in 1,000        {figures.alerts_per_1000:.1f}"


def _sweep(results: Sequence[Result]) -> Iterator[str]:
    cheapest = min(results, key=lambda result: result.figures.detection_cost)
    yield "threshold  topics  precision  recall      F1    miss  false alarm    cost"
    for result in results:
        each = result.figures
        yield (
            f"{result.threshold:9g} {each.found_topics:7,.0f} {each.b3_precision:10.4f} "
            f"{each.b3_recall:7.4f} {each.b3_f1:7.4f} {each.miss:7.4f} {each.false_alarm:12.5f} "
            f"{each.detection_cost:7.4f}" + ("  lowest" if result is cheapest else "")
        )


def _figures(result: Result, remark: str) -> Iterator[str]:
    figures = result.figures
    yield f"threshold {result.threshold:g}{remark}: {figures.found_topics:,.0f} topics found"
    yield ""
    yield "B-cubed     precision  recall      F1"
    for name, precision, recall, f1 in _b_cubed_rows(figures):
        yield f"{name:11} {precision:9.4f} {recall:7.4f} {f1:7.4f}"
    yield ""
    rows = [
        ("new-topic F1", figures.new_topic_f1, ".4f"),
        ("miss", figures.miss, ".4f"),
        ("  on known topics", figures.known_miss, ".4f"),
        ("  on unseen topics", figures.unseen_miss, ".4f"),
        ("false alarm", figures.false_alarm, ".5f"),
        ("detection cost", figures.detection_cost, ".4f"),
        ("reassigned", figures.reassigned_share, ".1%"),
        ("new topics that grew", figures.grown_share, ".1%"),
        ("parents' B-cubed F1", figures.parent_b3_f1, ".4f"),
        ("  with flat topics", figures.parent_b3_f1_if_flat, ".4f"),
    ]
    yield from (f"{name:22} {value:{form}}" for name, value, form in rows if value is not None)


def _b_cubed_rows(f: Figures) -> list[tuple[str, float, float, float]]:
    return [
        ("final", f.b3_precision, f.b3_recall, f.b3_f1),
        ("on arrival", f.b3_precision_on_arrival, f.b3_recall_on_arrival, f.b3_f1_on_arrival),
        ("all alone", 1.0, f.b3_recall_if_all_alone, f.b3_f1_if_all_alone),
    ]


def _mistakes(title: str, figure: str, whole: str, mistakes: Sequence[Mistake]) -> Iterator[str]:
    if mistakes:
        yield title
    for mistake in mistakes:
        yield f"  {whole} in {len(mistake.parts):,} parts costs {mistake.loss:.4f} of {figure}"
        for part in mistake.parts[:_PARTS_SHOWN]:
            line = f"{part.articles:8,}  {part.gold_topic}  {part.headline[:_HEADLINE_LENGTH]}"
            yield escape_controls(line)
        if rest := mistake.parts[_PARTS_SHOWN:]:
            yield f"{sum(part.articles for part in rest):8,}  in the other {len(rest):,}"
