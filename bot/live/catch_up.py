"""Reads history, a page at a time, for whatever happened while the bot was not listening."""

import time

from sqlalchemy import Connection

from bot.live.capture import record_heard
from bot.live.failures import in_words
from bot.live.platform import Page, Platform
from bot.live.roster import Roster
from memory.bootstrap import Memory
from memory.capture import scans
from memory.capture.scans import Scan
from memory.db.columns import now
from memory.diary.events import Deleted, Origin, PersonInfo, Posted

# Live events wait while history is written, so a page goes in parts, with as long a rest after each.
HEARD_PER_TRANSACTION = 50
LONGEST_REST_SECONDS = 0.03


def read_next_page(memory: Memory, platform: Platform, roster: Roster) -> bool:
    with memory.store.read() as connection:
        scan = scans.next_scan(connection, roster.workspace_id)
    if scan is None:
        return False
    try:
        page = platform.history(scan)
        described = {item.external_id for item in page.heard if isinstance(item, PersonInfo)}
        authors = {item.author for item in page.heard if isinstance(item, Posted) and not item.is_automatic}
        roster.introduce(authors - described)
        _store(memory, platform, scan, page)
    except Exception as error:
        with memory.store.write() as connection:
            scans.postpone(connection, scan, in_words("read this history", error))
    return True


def _store(memory: Memory, platform: Platform, scan: Scan, page: Page) -> None:
    for start in range(0, len(page.heard), HEARD_PER_TRANSACTION):
        began = time.monotonic()
        with memory.store.write() as connection:
            if not scans.may_record(connection, scan.channel_id):
                return  # paused meanwhile: the page is read again on resuming
            part = page.heard[start : start + HEARD_PER_TRANSACTION]
            record_heard(connection, memory, platform.workspace, part, Origin.BACKFILL)
        time.sleep(min(time.monotonic() - began, LONGEST_REST_SECONDS))
    with memory.store.write() as connection:
        if gone := [
            Deleted(scan.channel, id_, now()) for id_ in scans.vanished(connection, scan, page.returned)
        ]:
            record_heard(connection, memory, platform.workspace, gone, Origin.BACKFILL)
        _move_on(connection, scan, page)


def _move_on(connection: Connection, scan: Scan, page: Page) -> None:
    scans.follow_threads(connection, scan, page.threads)
    if page.has_unreadable:
        scans.note_unreadable(connection, scan)
    if page.has_more and page.returned:
        scans.advance(connection, scan, *next(reversed(page.returned.items())))
    else:
        scans.finish(connection, scan)
