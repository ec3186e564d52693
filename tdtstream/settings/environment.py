"""Settings from ``TDTSTREAM_*`` variables."""

import os
import re
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import SecretStr
from pydantic.fields import FieldInfo
from pydantic_settings import EnvSettingsSource

from tdtstream.errors import SettingsError
from tdtstream.settings.tree import FIELDS, Settings, Tree, closest_key, nest

_PREFIX = "TDTSTREAM_"
#: The tests' own variables, and those that Kubernetes sets for a service named `tdtstream*`.
_NOT_A_SETTING = re.compile(
    r"TDTSTREAM_(TEST_.*|PORT)=.*"
    r"|\w*_(SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_(TCP|UDP|SCTP)\w*)=.*"
    r"|((?!__)\w)*_PORT=(tcp|udp|sctp)://.*",
    re.DOTALL,
)


def read_environment() -> Tree:
    values = {}
    for variable, text in sorted(os.environ.items()):
        name = variable.upper()
        if name.startswith(_PREFIX) and not _NOT_A_SETTING.fullmatch(f"{name}={text}"):
            key, value = _read_variable(name, text)
            values[key] = value
    return nest(values)


def _read_variable(variable: str, text: str) -> tuple[str, Any]:
    key = variable.removeprefix(_PREFIX).lower().replace("__", ".")
    if key in FIELDS:
        source, field = EnvSettingsSource(Settings), FIELDS[key]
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
    if secret in FIELDS and _is_secret(FIELDS[secret]):
        return secret, _read_secret(variable, Path(text))
    closest = closest_key(key).upper().replace(".", "__")
    hint = f"; did you mean {_PREFIX}{closest}?" if closest else ""
    raise SettingsError(f"unknown setting {variable} in the environment{hint}")


def _is_map_entry(key: str) -> bool:
    parent = FIELDS.get(key.rpartition(".")[0])
    return parent is not None and get_origin(parent.annotation) is dict


def _is_secret(field: FieldInfo) -> bool:
    return SecretStr in (field.annotation, *get_args(field.annotation))


def _read_secret(variable: str, file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8").rstrip("\r\n")
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise SettingsError(f"cannot read the file that {variable} names: {cause}") from None
