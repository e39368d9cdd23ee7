"""Reports failures without their text, which may hold people's words."""

import logging
import traceback

from sqlalchemy.exc import DatabaseError

from bot.commands.refusals import explain
from bot.live.platform import PlatformError

log = logging.getLogger("teamlore.chat")


def log_failure(doing: str, error: BaseException) -> None:
    if isinstance(error, PlatformError):
        log.warning("Could not %s: %s", doing, error)
    elif isinstance(error, DatabaseError):
        log.warning("Could not %s: the store failed (%s).", doing, type(error.orig).__name__)
    else:
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("Could not %s: %s\n%s", doing, type(error).__name__, frames)


def in_words(doing: str, error: Exception) -> str:
    """For whoever asked. A fault in teamlore itself is logged too."""
    if refusal := explain(error):
        return refusal
    log_failure(doing, error)
    return f"teamlore could not {doing}: a fault of its own ({type(error).__name__}), which is in its log."
