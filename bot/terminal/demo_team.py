"""The small, invented workspace that `teamlore demo` records."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from memory.diary.events import ChannelInfo, Event, PersonInfo, Platform, Posted, Visibility, WorkspaceInfo

WORKSPACE = WorkspaceInfo(Platform.SLACK, "demo", "Tidepool")
PEOPLE = {"maya": "Maya Castellanos", "idris": "Idris Bello", "wen": "Wen Zhao", "tove": "Tove Lindgren"}
CHANNELS = {"product": list(PEOPLE), "infra": list(PEOPLE), "founders": ["maya", "idris"]}
PRIVATE = "founders"
JOKE = "new policy: whoever breaks the build has to sing the stack trace at standup"

# (days ago, channel, lines)
CONVERSATIONS: list[tuple[int, str, list[tuple[str, str]]]] = [
    (
        40,
        "infra",
        [
            ("wen", "morning all"),
            ("tove", "how long do we keep customers' uploaded photos after they close an account?"),
            ("idris", "30 days, then they're deleted for good"),
            ("tove", "ok, writing the cleanup job"),
        ],
    ),
    (
        33,
        "product",
        [
            ("tove", "build is red again, my fault"),
            ("wen", JOKE),
            ("maya", "lol"),
            ("tove", "in falsetto or it doesn't count"),
        ],
    ),
    (
        26,
        "founders",
        [
            ("maya", "we're capping the designer's salary at 92k, that's all the budget allows"),
            ("idris", "agreed"),
        ],
    ),
    (
        19,
        "infra",
        [("idris", "card numbers must never be written to the logs, in any environment"), ("wen", "noted")],
    ),
    (
        4,
        "infra",
        [
            ("maya", "three customers came back after six weeks and their photos were gone"),
            (
                "idris",
                "30 days is too short then. we keep photos for 90 days after an account closes from now on",
            ),
            ("tove", "changing the cleanup job now"),
        ],
    ),
    (
        2,
        "product",
        [
            ("wen", "for receipts: a) keep our own mail server b) move to Postwing"),
            ("maya", "b. ours keeps landing in spam"),
            ("idris", "agreed"),
        ],
    ),
    (
        1,
        "product",
        [("tove", "i'll send the accessibility report to the council by friday"), ("maya", "thanks")],
    ),
]

# What the assistants draw on: (days ago, channel, author, text, who answered, their answer)
EXCHANGES = [
    (39, "product", "wen", "i'll ship the iOS release by tomorrow", "maya", "great, thanks"),
    (38, "infra", "tove", "i own the invoicing service from now on", "idris", "agreed"),
    (37, "infra", "idris", "fyi the invoicing service reads the orders table", "tove", "good to know"),
    (36, "product", "wen", "done, the iOS release is shipped", "maya", "thanks"),
    (34, "infra", "idris", "new rule: no deploys on fridays", "maya", "agreed"),
    (31, "product", "idris", "i'll ship the Android release by tomorrow", "maya", "great, thanks"),
    (29, "infra", "maya", "every release requires a load test first", "idris", "agreed"),
    (25, "product", "idris", "done, the Android release is shipped", "maya", "thanks"),
    (23, "product", "wen", "i built a PDF export for the school reports last year", "maya", "good to know"),
    (17, "product", "maya", "i'll ship the web release by tomorrow", "wen", "great, thanks"),
    (12, "product", "maya", "done, the web release is shipped", "wen", "thanks"),
    (10, "product", "maya", "Wen owns the PDF export", "wen", "yes"),
    (3, "infra", "idris", "we decided to shard the orders table by customer id", "maya", "agreed"),
]


def demo_events(now: datetime) -> Iterator[Event]:
    for handle, name in PEOPLE.items():
        yield PersonInfo(handle, handle, name, is_admin=handle == "maya")
    for name, members in CHANNELS.items():
        yield ChannelInfo(
            name, name, Visibility.MEMBERS if name == PRIVATE else Visibility.WORKSPACE, frozenset(members)
        )
    exchanges = [
        (days, place, [(one, text), (other, answer)]) for days, place, one, text, other, answer in EXCHANGES
    ]
    for number, (days_ago, channel, lines) in enumerate([*CONVERSATIONS, *exchanges]):
        for position, (author, text) in enumerate(lines):
            said_at = now - timedelta(days=days_ago) + timedelta(minutes=2 * position)
            yield Posted(channel, f"{number}.{position}", author, said_at, text)
