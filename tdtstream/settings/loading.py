"""Putting the sources of settings together, and saying which of them gave a bad value."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tdtstream.errors import SettingsError
from tdtstream.settings.environment import read_environment
from tdtstream.settings.tree import FIELDS, Settings, Tree, merge, nest, section_of


def load_settings(file: Path | str | None = None, flags: dict[str, Any] | None = None) -> Settings:
    """Read the settings. `flags` maps dotted keys to values, of which ``None`` means not given."""
    given = {key: value for key, value in (flags or {}).items() if value is not None}
    layers = {
        str(file): _read_file(Path(file)) if file else {},
        "the environment": read_environment(),
        "the arguments": nest(given),
    }
    tree: Tree = {}
    for layer in layers.values():
        tree = merge(tree, layer)
    try:
        return Settings(**tree)
    except ValidationError as error:
        # The cause is dropped, since it holds the values, which may be secrets.
        raise SettingsError(
            "; ".join(_describe(fault, layers) for fault in error.errors())
        ) from None


def _read_file(file: Path) -> Tree:
    from tdtstream.settings.yaml_file import read_file  # Only a run with a file waits for PyYAML.

    return read_file(file)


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
    is_setting = key not in FIELDS or section_of(FIELDS[key]) is None
    where = f" in {origins[-1]}" if origins and is_setting else ""
    return f"bad setting {key}{where}: {message}"


def _holds(tree: Any, path: tuple[int | str, ...]) -> bool:
    if not path or not isinstance(tree, dict):
        return True
    return path[0] in tree and _holds(tree[path[0]], path[1:])
