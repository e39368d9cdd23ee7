"""Words an error for the person who ran the command."""

from pydantic import ValidationError
from sqlalchemy.exc import DatabaseError

from memory.errors import TeamloreError


def explain(error: Exception) -> str | None:
    """One plain line, or None for a fault in teamlore itself."""
    match error:
        case TeamloreError():
            return str(error)
        case ValidationError() if error.title.endswith("Settings"):
            return " ".join(
                _bad_setting(error.title, str(one["loc"][0]), one["msg"]) for one in error.errors()
            )
        case DatabaseError():
            cause = str(error.orig).strip().partition("\n")[0]
            return f"The store could not be used: {cause}. Nothing that was saved is lost."
        case OSError(strerror=str(cause)):
            return f"{error.filename}: {cause}." if error.filename else f"{cause}."
    return None


def _bad_setting(group: str, field: str, problem: str) -> str:
    parts = ("teamlore", group.removesuffix("Settings"), field)
    return f"{'_'.join(filter(None, parts)).upper()}: {problem}."
