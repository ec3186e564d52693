"""The daemon's log: one JSON object to a line, on standard error."""

import json
import logging
from datetime import UTC, datetime

_STANDARD_FIELDS = vars(logging.makeLogRecord({})).keys() | {"message", "color_message"}


class JsonFormatter(logging.Formatter):
    """Whatever is passed as `extra` becomes keys of its own."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD_FIELDS},
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("tdtstream").setLevel(logging.INFO)
    # The client logs each retry, ten times a second. The daemon reports each failure once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
