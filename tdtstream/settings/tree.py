"""The whole tree of settings, and the dotted keys that name its parts."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from tdtstream.settings.detector import DetectorSettings
from tdtstream.settings.encoder import EncoderSettings
from tdtstream.settings.http import HttpSettings
from tdtstream.settings.input import InputSettings
from tdtstream.settings.kafka import KafkaSettings
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.settings.text import TextSettings
from tdtstream.settings.viewer import ViewerSettings

Tree = dict[str, Any]


class Settings(BaseSettings):
    """Made directly, this holds just its arguments and the defaults. See `load_settings`."""

    model_config = SettingsConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    name: str = Field("tdtstream", pattern=r"^[A-Za-z0-9_-]{1,100}$")
    """The deployment's name, which prefixes its Kafka topics, groups and transactional ids."""
    kafka: KafkaSettings = KafkaSettings()
    input: InputSettings = InputSettings()
    text: TextSettings = TextSettings()
    encoder: EncoderSettings = EncoderSettings()
    detector: DetectorSettings = DetectorSettings()
    tagger: TaggerSettings = TaggerSettings()
    http: HttpSettings = HttpSettings()
    viewer: ViewerSettings = ViewerSettings()

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, _: type[BaseSettings], init_settings: PydanticBaseSettingsSource, **_others: object
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The usual environment source passes over misspelt names in silence.
        return (init_settings,)


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every section and setting, by its dotted key."""
    for name, field in model.model_fields.items():
        yield prefix + name, field
        if section := section_of(field):
            yield from _fields(section, f"{prefix}{name}.")


def section_of(field: FieldInfo) -> type[BaseModel] | None:
    return type(field.default) if isinstance(field.default, BaseModel) else None


FIELDS = dict(_fields(Settings))


def nest(flat: dict[str, Any]) -> Tree:
    tree: Tree = {}
    for key, value in flat.items():
        for name in reversed(key.split(".")):
            value = {name: value}
        tree = merge(tree, value)
    return tree


def merge(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: merge(under.get(name), value) for name, value in over.items()}


def closest_key(key: str) -> str:
    """The setting that was probably meant, even if it was put in the wrong section."""
    name = key.rpartition(".")[2]
    moved = [known for known in FIELDS if known.endswith(f".{name}") or known == name]
    return next(iter(get_close_matches(key, moved or FIELDS, 1, 0 if moved else 0.7)), "")
