"""The command's messages: plain on a terminal, with times in a file, or as JSON lines."""

import json
import logging
import sys
from datetime import UTC, datetime

from tenor.schemas.errors import redacted


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        return json.dumps(fields | getattr(record, "fields", {}))


def set_up(as_json: bool) -> None:
    handler, log = logging.StreamHandler(), logging.getLogger("tenor")
    plain = logging.Formatter("%(message)s" if sys.stderr.isatty() else "%(asctime)s %(message)s")
    handler.setFormatter(_JsonLines() if as_json else plain)
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)


def say_failure(message: str, as_json: bool) -> None:
    if as_json:
        set_up(True)
        logging.getLogger("tenor").error("%s", redacted(message))
    else:
        print(f"tenor: {redacted(message)}", file=sys.stderr)
