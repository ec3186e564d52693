"""Parquet files. Each row becomes a JSON object."""

import io
from collections.abc import Iterator

import msgspec

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, RecordBatch

_BATCH_ROWS = 256

_encoder = msgspec.json.Encoder(enc_hook=str)


def read_parquet(origin: str, file: io.BufferedReader) -> Iterator[RecordBatch]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise TdtstreamError(
            f"{origin} is a Parquet file: to read it, `pip install pyarrow`"
        ) from None
    first = 1
    try:
        for rows in pyarrow.parquet.ParquetFile(file).iter_batches(_BATCH_ROWS, use_threads=False):
            # Python's dates have no nanoseconds, which pandas writes.
            columns = [
                column.with_type(pyarrow.timestamp("us", column.type.tz))
                if pyarrow.types.is_timestamp(column.type)
                else column
                for column in rows.schema
            ]
            values = rows.cast(pyarrow.schema(columns), safe=False).to_pylist()
            records = [InputRecord(_encoder.encode(value)) for value in values]
            yield RecordBatch(origin, records, list(range(first, first + len(records))))
            first += len(records)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise TdtstreamError(f"{origin}: cannot read Parquet row {first}: {cause}") from error
