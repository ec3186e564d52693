"""Settings come from defaults, then a YAML file, then the environment, then flags."""

from tdtstream.settings.loading import Settings, load_settings

__all__ = ["Settings", "load_settings"]
