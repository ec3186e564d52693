"""Settings from a YAML file."""

import re
from pathlib import Path
from typing import Any

import yaml

from tdtstream.errors import SettingsError
from tdtstream.settings.tree import FIELDS, Tree, closest_key, section_of


def read_file(file: Path) -> Tree:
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
        if key not in FIELDS:
            hint = f"; did you mean {closest}?" if (closest := closest_key(key)) else ""
            raise SettingsError(f"{file}: unknown setting {key!r}{hint}")
        if "." in name:
            raise SettingsError(f"{file}: write {key} as nested sections, without the dots")
        is_section = section_of(FIELDS[key]) is not None
        if is_section and isinstance(value, dict):
            checked[name] = _checked(value, file, f"{key}.")
        elif value is not None or not is_section:
            checked[name] = value
    return checked
