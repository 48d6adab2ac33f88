"""A worker's log: JSON lines on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter

_REPEAT_SECONDS = 10


def log_as_json(role: str) -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    fields = "%(levelname)s %(name)s %(message)s"
    handler.setFormatter(
        JsonFormatter(fields, rename_fields=names, static_fields={"role": role}, timestamp=True)
    )
    handler.addFilter(_SeldomRepeated())
    logging.getLogger("stylestream").handlers.clear()
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # it logs URLs, which may be signed
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)


class _SeldomRepeated(logging.Filter):
    """While Kafka is down, aiokafka says so forty times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._said_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("aiokafka"):
            return True
        line = record.pathname, record.lineno
        if due := record.created - self._said_at.get(line, 0) > _REPEAT_SECONDS:
            self._said_at[line] = record.created
        return due
