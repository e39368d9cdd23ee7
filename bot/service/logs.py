"""Logs that hold no message text and no secrets.

Exceptions and libraries quote whatever they were handling, so only their fixed parts are written.
"""

import linecache
import logging
import sys
import threading
import traceback
import warnings
from pathlib import Path
from types import TracebackType

from config.service import LogSettings

OUR_LOGGERS = ("bot", "config", "memory", "teamlore", "workers")

logger = logging.getLogger(__name__)


class WordlessFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {_message_of(record)}"
        error = record.exc_info[1] if record.exc_info else None
        return "\n".join([line, *_outline(error)]) if error else line


def start_logging(settings: LogSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(WordlessFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in OUR_LOGGERS:
        logging.getLogger(name).setLevel(settings.level.upper())
    warnings.showwarning = _log_warning
    sys.excepthook = _log_crash
    threading.excepthook = lambda crash: _log_crash(crash.exc_type, crash.exc_value, crash.exc_traceback)


def _log_warning(
    message: object,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: object = None,
    line: object = None,
) -> None:
    logger.debug("%s at %s:%d.", category.__name__, filename, lineno)


def _log_crash(_type: object, error: BaseException | None, _traceback: TracebackType | None) -> None:
    logger.critical("The thread %s crashed.", threading.current_thread().name, exc_info=error)


def _message_of(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] in OUR_LOGGERS:
        return record.getMessage()
    # Even a template may have been put together from values, so it counts only if the source spells it out.
    first_line = str(record.msg).strip().partition("\n")[0]
    wording = first_line if first_line in "".join(linecache.getlines(record.pathname)) else "(text withheld)"
    errors = [type(value).__name__ for value in record.args or () if isinstance(value, BaseException)]
    return f"{wording} [{', '.join([*errors, f'{Path(record.pathname).name}:{record.lineno}'])}]"


def _outline(error: BaseException | None) -> list[str]:
    """Each exception's type and frames, then those of its cause."""
    lines: list[str] = []
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        lines.append(f"  {type(error).__module__}.{type(error).__qualname__}")
        lines += [
            f"    {f.filename}:{f.lineno} in {f.name}" for f in traceback.extract_tb(error.__traceback__)
        ]
        error = error.__cause__ or error.__context__
    return lines
