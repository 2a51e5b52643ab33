"""One JSON object a line on standard error, with no credentials and by default no query text."""

import json
import logging
import time
import traceback
from datetime import UTC, datetime

from bridge.config import Settings

REPEAT_SECONDS = 10.0
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "taskName"}


class JsonLines(logging.Formatter):
    def __init__(self, log_queries: bool) -> None:
        super().__init__()
        self._log_queries = log_queries

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("bridge")
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            # A library's arguments and further lines can quote a request.
            "event": record.getMessage() if ours else str(record.msg).partition("\n")[0],
            "pid": record.process,
            **{key: value for key, value in vars(record).items() if key not in _STANDARD},
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["traceback"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
            if ours and self._log_queries:
                line["detail"] = str(error)
        if not self._log_queries:
            line.pop("query", None)
        return json.dumps(line, ensure_ascii=False, default=str)


class Repeats(logging.Filter):
    """Let a warning through once in a while, with the number left out since the last."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[tuple[object, ...], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        about = (getattr(record, name, None) for name in ("reason", "node", "worker"))
        key = (record.pathname, record.lineno, *about)
        quiet_until, dropped = self._seen.get(key, (0.0, 0))
        if time.monotonic() < quiet_until:
            self._seen[key] = (quiet_until, dropped + 1)
            return False
        self._seen[key] = (time.monotonic() + REPEAT_SECONDS, 0)
        if dropped:
            record.repeats = dropped
        return True


def configure_logs(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(settings.log_queries))
    handler.addFilter(Repeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bridge").setLevel(settings.log_level.upper())
