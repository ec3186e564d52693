"""Settings come from defaults, then a YAML file, then the environment, then flags."""

from tdtstream.settings.loading import load_settings
from tdtstream.settings.tree import Settings

__all__ = ["Settings", "load_settings"]
