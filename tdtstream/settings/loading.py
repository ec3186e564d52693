"""The whole tree of settings, and how it is read."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, Field, SecretStr, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from tdtstream.errors import SettingsError
from tdtstream.settings.detector import DetectorSettings
from tdtstream.settings.encoder import EncoderSettings
from tdtstream.settings.http import HttpSettings
from tdtstream.settings.input import InputSettings
from tdtstream.settings.kafka import KafkaSettings
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.settings.text import TextSettings
from tdtstream.settings.viewer import ViewerSettings

_PREFIX = "TDTSTREAM_"
#: The tests' own variables, and those that Kubernetes sets for a service named `tdtstream*`.
_NOT_A_SETTING = re.compile(
    r"TDTSTREAM_(TEST_.*|PORT)=.*"
    r"|\w*_(SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_(TCP|UDP|SCTP)\w*)=.*"
    r"|((?!__)\w)*_PORT=(tcp|udp|sctp)://.*",
    re.DOTALL,
)

Tree = dict[str, Any]


class Settings(BaseSettings):
    """Made directly, this holds just its arguments and the defaults. See `load_settings`."""

    model_config = SettingsConfigDict(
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


def load_settings(file: Path | str | None = None, flags: dict[str, Any] | None = None) -> Settings:
    """Read the settings. `flags` maps dotted keys to values, of which ``None`` means not given."""
    given = {key: value for key, value in (flags or {}).items() if value is not None}
    layers = {
        str(file): _read_file(Path(file)) if file else {},
        "the environment": _read_environment(),
        "the arguments": _nest(given),
    }
    tree: Tree = {}
    for layer in layers.values():
        tree = _merge(tree, layer)
    try:
        return Settings(**tree)
    except ValidationError as error:
        # Without the cause, whose details hold the values.
        raise SettingsError(
            "; ".join(_describe(fault, layers) for fault in error.errors())
        ) from None


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every section and setting, by its dotted key."""
    for name, field in model.model_fields.items():
        yield prefix + name, field
        if section := _section(field):
            yield from _fields(section, f"{prefix}{name}.")


def _section(field: FieldInfo) -> type[BaseModel] | None:
    return type(field.default) if isinstance(field.default, BaseModel) else None


_FIELDS = dict(_fields(Settings))


def _read_file(file: Path) -> Tree:
    try:
        tree = yaml.load(file.read_bytes(), _StrictLoader)
    except OSError as error:
        raise SettingsError(f"cannot read the settings in {file}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # A password that starts with * or ! would be quoted as an alias or a tag.
        problem = re.sub(r"(alias|tag|handle) ['\"].*", r"\1", error.problem or "")
        raise SettingsError(f"{file}:{line}: not valid YAML: {problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise SettingsError(f"{file} is not valid YAML in UTF-8") from None
    if not isinstance(tree, dict | None):
        raise SettingsError(f"{file} must hold settings by name, such as `name: news`")
    return _checked(tree or {}, file)


class _StrictLoader(yaml.SafeLoader):
    """PyYAML would let a second `kafka:` section silently replace the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{name!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(name)
        return super().construct_mapping(node, deep)


def _checked(tree: dict[Any, Any], file: Path, prefix: str = "") -> Tree:
    """Refuse unknown keys, and drop the sections that were left empty."""
    checked = {}
    for name, value in tree.items():
        key = f"{prefix}{name}"
        if key not in _FIELDS:
            hint = f"; did you mean {closest}?" if (closest := _closest(key)) else ""
            raise SettingsError(f"{file}: unknown setting {key!r}{hint}")
        if "." in name:
            raise SettingsError(f"{file}: write {key} as nested sections, without the dots")
        is_section = _section(_FIELDS[key]) is not None
        if is_section and isinstance(value, dict):
            checked[name] = _checked(value, file, f"{key}.")
        elif value is not None or not is_section:
            checked[name] = value
    return checked


def _read_environment() -> Tree:
    values = {}
    for variable, text in sorted(os.environ.items()):
        name = variable.upper()
        if name.startswith(_PREFIX) and not _NOT_A_SETTING.fullmatch(f"{name}={text}"):
            key, value = _read_variable(name, text)
            values[key] = value
    return _nest(values)


def _read_variable(variable: str, text: str) -> tuple[str, Any]:
    key = variable.removeprefix(_PREFIX).lower().replace("__", ".")
    if key in _FIELDS:
        source, field = EnvSettingsSource(Settings), _FIELDS[key]
        if not source.field_is_complex(field):
            return key, text
        try:
            return key, source.decode_complex_value(key, field, text)
        except ValueError:
            raise SettingsError(
                f'{variable} takes a list or a map as JSON, such as ["a", "b"] or {{"a": "b"}}'
            ) from None
    if _is_map_entry(key):
        return key, text
    secret = key.removesuffix("_file")
    if secret in _FIELDS and _is_secret(_FIELDS[secret]):
        return secret, _read_secret(variable, Path(text))
    closest = _closest(key).upper().replace(".", "__")
    hint = f"; did you mean {_PREFIX}{closest}?" if closest else ""
    raise SettingsError(f"unknown setting {variable} in the environment{hint}")


def _is_map_entry(key: str) -> bool:
    parent = _FIELDS.get(key.rpartition(".")[0])
    return parent is not None and get_origin(parent.annotation) is dict


def _is_secret(field: FieldInfo) -> bool:
    return SecretStr in (field.annotation, *get_args(field.annotation))


def _read_secret(variable: str, file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8").rstrip("\r\n")
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise SettingsError(f"cannot read the file that {variable} names: {cause}") from None


def _nest(flat: dict[str, Any]) -> Tree:
    tree: Tree = {}
    for key, value in flat.items():
        for name in reversed(key.split(".")):
            value = {name: value}
        tree = _merge(tree, value)
    return tree


def _merge(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: _merge(under.get(name), value) for name, value in over.items()}


def _closest(key: str) -> str:
    """The setting that was probably meant, even if it was put in the wrong section."""
    name = key.rpartition(".")[2]
    moved = [known for known in _FIELDS if known.endswith(f".{name}") or known == name]
    return next(iter(difflib.get_close_matches(key, moved or _FIELDS, 1, 0 if moved else 0.7)), "")


def _describe(fault: ErrorDetails, layers: dict[str, Tree]) -> str:
    """Name the setting and where it was given. A value may be a secret, so only paths are shown."""
    key = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    match fault["type"]:
        case "path_not_file" | "path_not_directory":
            message = f"there is no {fault['type'].removeprefix('path_not_')} {fault['input']}"
        case "model_type":
            message = "should be a section of settings"
        case "tuple_type":
            message = "should be a list"
        case "string_type":
            message = "should be text (in YAML, put it in quotes)"
    origins = [origin for origin, layer in layers.items() if _holds(layer, fault["loc"])]
    is_setting = key not in _FIELDS or _section(_FIELDS[key]) is None
    where = f" in {origins[-1]}" if origins and is_setting else ""
    return f"bad setting {key}{where}: {message}"


def _holds(tree: Any, path: tuple[int | str, ...]) -> bool:
    if not path or not isinstance(tree, dict):
        return True
    return path[0] in tree and _holds(tree[path[0]], path[1:])
