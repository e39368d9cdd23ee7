"""Reads history, a page at a time, for whatever happened while the bot was not listening."""

import time
from datetime import timedelta

from sqlalchemy import Connection

from bot.live.capture import record_heard
from bot.live.failures import in_words
from bot.live.platform import Page, PlatformAdapter, ThreadsListed
from bot.live.roster import Roster
from memory.bootstrap import Memory
from memory.capture import deletions, scans
from memory.capture.deletions import Asked, Interval
from memory.capture.scans import Scan
from memory.db.columns import now
from memory.diary.events import Deleted, Origin, PersonInfo, Posted

# Live events wait while history is written, so a page goes in parts, with as long a rest after each.
HEARD_PER_TRANSACTION = 50
LONGEST_REST_SECONDS = 0.03
# A message this new may be missing from history without having been deleted, and clocks differ too.
HISTORY_LAGS_BY = timedelta(minutes=5)


def read_next_page(memory: Memory, platform: PlatformAdapter, roster: Roster) -> bool:
    with memory.store.read() as connection:
        scan = scans.next_scan(connection, roster.workspace_id)
        if scan is None:
            return False
        asked = deletions.asking_now(connection)
    try:
        page = platform.history(scan)
        described = {item.external_id for item in page.heard if isinstance(item, PersonInfo)}
        authors = {item.author for item in page.heard if isinstance(item, Posted) and not item.is_automatic}
        roster.introduce(authors - described)
        _store(memory, platform, scan, page, asked)
    except Exception as error:
        with memory.store.write() as connection:
            scans.postpone(connection, scan, in_words("read this history", error))
    return True


def _store(memory: Memory, platform: PlatformAdapter, scan: Scan, page: Page, asked: Asked) -> None:
    for start in range(0, len(page.heard), HEARD_PER_TRANSACTION):
        began = time.monotonic()
        with memory.store.write() as connection:
            if not scans.may_record(connection, scan.channel_id):
                return  # paused meanwhile: the page is read again on resuming
            part = page.heard[start : start + HEARD_PER_TRANSACTION]
            record_heard(connection, memory, platform.workspace, part, Origin.BACKFILL)
        time.sleep(min(time.monotonic() - began, LONGEST_REST_SECONDS))
    with memory.store.write() as connection:
        up_to = asked.at - HISTORY_LAGS_BY if page.has_newest else None
        interval = deletions.shown_in_full(
            connection, scan, page.returned.values(), page.is_whole_back_to, up_to
        )
        gone = deletions.vanished(connection, scan, asked, interval, page.returned) if interval else []
        if deleted := [
            Deleted(scan.channel, id_, now()) for id_ in gone + [scan.thread] * page.is_first_deleted
        ]:
            record_heard(connection, memory, platform.workspace, deleted, Origin.BACKFILL)
        scans.recheck_threads(connection, scan, _unlisted_threads(connection, scan, page, interval))
        _move_on(connection, scan, page)


def _unlisted_threads(connection: Connection, scan: Scan, page: Page, interval: Interval | None) -> set[str]:
    expected: set[str] = set()
    if page.threads_listed is ThreadsListed.ACTIVE_SINCE_FLOOR:
        expected = deletions.threads_active(connection, scan)
    elif page.threads_listed and interval:
        expected = deletions.threads_begun_in(connection, scan, interval, page.returned)
    return expected - {thread.thread for thread in page.threads}


def _move_on(connection: Connection, scan: Scan, page: Page) -> None:
    scans.follow_threads(connection, scan, page.threads)
    if page.has_unreadable:
        scans.note_unreadable(connection, scan)
    if page.has_more and page.returned:
        scans.advance(connection, scan, *next(reversed(page.returned.items())))
    else:
        scans.finish(connection, scan)
