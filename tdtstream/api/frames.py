"""Results as data frames, of whichever library the user has."""

import importlib
import types
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import msgspec
import narwhals.stable.v2 as nw
from narwhals.stable.v2.dtypes import DType

#: A pandas or Polars frame. If neither is installed, it is a list of dicts.
Frame: TypeAlias = Any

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


def to_frame(
    rows: Sequence[msgspec.Struct], kind: type[msgspec.Struct], library: types.ModuleType | None
) -> Frame:
    if library is None:
        return [{key: _cell(getattr(row, key)) for key in _columns(kind)} for row in rows]
    return nw.from_dict(_series(rows, kind, _columns(kind), library), backend=library).to_native()


def add_columns(
    frame: nw.DataFrame[Any], rows: Sequence[msgspec.Struct], kind: type, names: Sequence[str]
) -> Frame:
    """A copy of `frame`, in which these columns are new or replaced."""
    series = _series(rows, kind, names, nw.get_native_namespace(frame))
    if (index := nw.maybe_get_index(frame)) is not None:
        # pandas would match rows by their labels, which need not be unique.
        columns = {name: each.to_native().set_axis(index) for name, each in series.items()}
        return frame.to_native().assign(**columns)
    return frame.with_columns(**series).to_native()


def _columns(kind: type[msgspec.Struct]) -> list[str]:
    """What names a row comes first."""
    first = ("article_id", "topic_id", "headline", "parent_id", "name", "size")
    return sorted(kind.__struct_fields__, key=lambda name: (*first, name).index(name))


def _series(
    rows: Sequence[msgspec.Struct], kind: type, names: Sequence[str], library: types.ModuleType
) -> dict[str, nw.Series[Any]]:
    hints = get_type_hints(kind)
    return {
        name: _column(name, [_cell(getattr(row, name)) for row in rows], hints[name], library)
        for name in names
    }


def _column(name: str, values: list[Any], hint: Any, library: types.ModuleType) -> nw.Series[Any]:
    """The type is stated, so that it is the same for a column that is empty or all null."""
    if get_origin(hint) in (Union, types.UnionType):
        hint = get_args(hint)[0]
    if nw.Implementation.from_native_namespace(library).is_pandas_like():
        # narwhals would lose the zone, and before pandas 3 would spell a null as "None".
        native = library.Series(values, name=name, dtype=_PANDAS_DTYPES.get(hint))
        column: nw.Series[Any] = nw.from_native(native, series_only=True)
        return column
    dtype = _DTYPES.get(str if get_origin(hint) is Literal else hint)
    if get_origin(hint) is dict:
        values = [[{"key": k, "value": v} for k, v in each.items()] for each in values]
        dtype = nw.List(nw.Struct({"key": nw.String(), "value": nw.String()}))
    return nw.new_series(name, values, dtype or nw.List(nw.String()), backend=library)


def _cell(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
