"""What the API and dashboard keep."""

from pathlib import Path

from pydantic import Field, HttpUrl

from tdtstream.settings.section import Section


class ViewerSettings(Section):
    directory: Path | None = None
    """Where to keep the read model between runs. By default each run rebuilds a temporary one."""
    retention_days: float = Field(90, gt=0)
    """How long a topic stays searchable after the viewer has seen it close."""
    max_articles: int = Field(5_000_000, ge=1)
    """Articles in the read model. Past this, the topics closed for longest are dropped early."""
    detectors: tuple[HttpUrl, ...] = ()
    """Detectors to ask for dry runs on streams that this process does not hold."""
