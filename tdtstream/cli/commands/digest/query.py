"""From the options of `digest` to its query."""

import contextlib
from collections.abc import Mapping
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import typer
from pydantic import ValidationError

from tdtstream.settings import Settings
from tdtstream.web.digest.shapes import DigestQuery


def read_query(settings: Settings, period: Mapping[str, str | None], **rest: object) -> DigestQuery:
    zone = settings.input.timezone
    times = {name: _read_time(name, text, zone) for name, text in period.items() if text}
    try:
        # The output is for publishing, to readers who cannot reach the dashboard.
        return DigestQuery.model_validate(times | rest | {"dashboard_links": False})
    except ValidationError as error:
        first = error.errors()[0]
        option = f"--{first['loc'][0]}" if first["loc"] else None
        message = first["msg"].removeprefix("Value error, ")
        raise typer.BadParameter(message, param_hint=option) from None


def _read_time(name: str, text: str, zone: ZoneInfo) -> date | datetime:
    with contextlib.suppress(ValueError):
        day = date.fromisoformat(text)
        edge = time(23, 59, 59) if name == "until" else time.min
        return day if name == "day" else datetime.combine(day, edge, zone)
    if name != "day":
        with contextlib.suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    example = "2025-03-16" if name == "day" else "2025-03-16 or 2025-03-16T08:00"
    raise typer.BadParameter(f"{text!r} is not like {example}", param_hint=f"--{name}")
