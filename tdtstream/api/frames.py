"""Results as data frames, of whichever library the user has."""

import importlib
import types
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import narwhals.stable.v2 as nw
from msgspec import Struct
from narwhals.stable.v2.dtypes import DType

#: A pandas or Polars frame. If neither is installed, it is a list of dicts.
Frame: TypeAlias = Any

#: The columns that say which row this is.
_FIRST = ("article_id", "topic_id", "headline", "parent_id", "name", "size")
_DTYPES: dict[object, DType] = {
    str: nw.String(),
    int: nw.Int64(),
    float: nw.Float64(),
    bool: nw.Boolean(),
    datetime: nw.Datetime("us", "UTC"),
}
_PANDAS_DTYPES = {int: "int64", float: "float64", bool: "bool", datetime: "datetime64[us, UTC]"}


def choose_library(data: object) -> types.ModuleType | None:
    """That of `data`, or else pandas, or else Polars."""
    given = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(given, nw.DataFrame | nw.Series):
        return nw.get_native_namespace(given)  # type: ignore[no-any-return]
    for name in ("pandas", "polars"):
        with suppress(ImportError):
            return importlib.import_module(name)
    return None


def to_frame(rows: Sequence[Struct], kind: type[Struct], library: types.ModuleType | None) -> Frame:
    names = sorted(kind.__struct_fields__, key=lambda name: (*_FIRST, name).index(name))
    if library is None:
        return [{name: _cell(getattr(row, name)) for name in names} for row in rows]
    columns = _columns(rows, kind, names, library)
    if _is_pandas(library):
        return library.DataFrame(columns)
    return nw.from_dict(columns, backend=library).to_native()


def add_columns(
    frame: nw.DataFrame[Any], rows: Sequence[Struct], kind: type[Struct], names: Sequence[str]
) -> Frame:
    """A copy of `frame`, in which these columns are new or replaced."""
    library = nw.get_native_namespace(frame)
    columns = _columns(rows, kind, names, library)
    if _is_pandas(library):
        # A series would be matched to the rows by their labels, which need not be unique.
        return frame.to_native().assign(**{name: each.array for name, each in columns.items()})
    return frame.with_columns(**columns).to_native()


def _is_pandas(library: types.ModuleType) -> bool:
    return nw.Implementation.from_native_namespace(library).is_pandas_like()


def _columns(
    rows: Sequence[Struct], kind: type[Struct], names: Sequence[str], library: types.ModuleType
) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {
        name: _column(name, [_cell(getattr(row, name)) for row in rows], hints[name], library)
        for name in names
    }


def _column(name: str, values: list[Any], hint: Any, library: types.ModuleType) -> Any:
    """The type is stated, so that it is the same for a column that is empty or all null."""
    if get_origin(hint) in (Union, types.UnionType):
        hint = get_args(hint)[0]
    if _is_pandas(library):
        # narwhals would lose the zone, and before pandas 3 would spell a null as "None".
        return library.Series(values, dtype=_PANDAS_DTYPES.get(hint))
    dtype = _DTYPES.get(str if get_origin(hint) is Literal else hint, nw.List(nw.String()))
    if get_origin(hint) is dict:
        values = [[{"key": k, "value": v} for k, v in each.items()] for each in values]
        dtype = nw.List(nw.Struct({"key": nw.String(), "value": nw.String()}))
    return nw.new_series(name, values, dtype, backend=library)


def _cell(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
