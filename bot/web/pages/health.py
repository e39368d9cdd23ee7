"""What became of the messages, and what the model cost."""

from datetime import timedelta

from sqlalchemy import func, select

from bot.commands.wording import counted
from bot.web.visit import Done, View, Visit
from memory.capture.scans import gaps
from memory.db.columns import among, now
from memory.diary.reads import count_failures, count_outcomes
from memory.diary.tables import WindowState, windows
from memory.diary.windows import Urgency, reopen_where
from memory.errors import NotAllowedError
from memory.llm.ledger import budget_refusal, total_usage

SHOWN_ERRORS = 10


def page(visit: Visit) -> View:
    viewer, llm = visit.viewer, visit.memory.settings.llm
    readable = viewer.reads(windows.c.channel_id + 0)  # "+ 0": go by the few windows in that state
    due = select(func.min(windows.c.ready_at)).where(windows.c.state == WindowState.PENDING, readable)
    with visit.memory.store.read() as connection:
        due_since = connection.scalar(due) or now()
        return View(
            "health",
            "Health",
            outcomes=count_outcomes(connection, viewer),
            lag=_rounded(now() - due_since),
            failures=count_failures(connection, viewer, SHOWN_ERRORS),
            gaps=gaps(connection, viewer)[:SHOWN_ERRORS],
            llm=llm if viewer.is_operator else None,
            spent={"Today": total_usage(connection, day=now().date()), "In all": total_usage(connection)},
            exhausted=budget_refusal(connection, llm),
        )


def retry(visit: Visit) -> Done:
    if not visit.viewer.managed_ids:
        raise NotAllowedError("Only an admin can retry.")
    failed = (windows.c.state == WindowState.FAILED) & among(windows.c.channel_id, visit.viewer.managed_ids)
    with visit.memory.store.write() as connection:
        count = reopen_where(connection, failed, Urgency(is_backlog=True))
    return Done(f"{counted(count, 'conversation')} will be read again.")


def _rounded(lag: timedelta) -> str:
    for unit, length in (
        ("day", timedelta(days=1)),
        ("hour", timedelta(hours=1)),
        ("minute", timedelta(minutes=1)),
    ):
        if lag >= length:
            return counted(lag // length, unit)
    return "Under a minute"
