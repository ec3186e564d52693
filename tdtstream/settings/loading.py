"""The whole tree of settings, and how it is read."""

from pathlib import Path
from typing import Any

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from tdtstream.settings.detector import DetectorSettings
from tdtstream.settings.http import HttpSettings
from tdtstream.settings.input import InputSettings
from tdtstream.settings.kafka import KafkaSettings
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.settings.text import TextSettings
from tdtstream.settings.viewer import ViewerSettings


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TDTSTREAM_",
        env_nested_delimiter="__",
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    name: str = Field("tdtstream", pattern=r"^[A-Za-z0-9_-]{1,100}$")
    """The deployment's name, which prefixes its Kafka topics, groups and transactional ids."""
    kafka: KafkaSettings = KafkaSettings()
    input: InputSettings = InputSettings()
    text: TextSettings = TextSettings()
    detector: DetectorSettings = DetectorSettings()
    tagger: TaggerSettings = TaggerSettings()
    http: HttpSettings = HttpSettings()
    viewer: ViewerSettings = ViewerSettings()


def load_settings(file: Path | None = None, flags: dict[str, Any] | None = None) -> Settings:
    """Read the settings. `flags` maps dotted keys to values, of which ``None`` means not given."""
    tree: dict[str, Any] = {}
    for key, value in (flags or {}).items():
        if value is not None:
            section, name = key.split(".")
            tree.setdefault(section, {})[name] = value
    return Settings(**tree)
