"""What the API and dashboard keep."""

from tdtstream.settings.section import Section


class ViewerSettings(Section):
    retention_days: float = 90
    """How long closed topics stay searchable."""
