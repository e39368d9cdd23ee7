"""What someone has promised, what they follow, and what they are sent."""

from dataclasses import replace

from bot.commands.as_json import fact_json
from bot.commands.caller import Caller
from bot.commands.recap import word_recap
from bot.commands.reply import Block, Button, Reply, Shape, block, quiet, say, strong
from bot.commands.wording import counted, fact_item
from memory.briefs import follows
from memory.briefs.digests import Subscription, subscribe, subscription_of
from memory.briefs.recap import gather_recap
from memory.briefs.scope import from_bookmark
from memory.briefs.tables import Cadence
from memory.briefs.todo import open_commitments
from memory.db.columns import now
from memory.errors import BadInputError
from memory.facts.reads import Fact
from memory.facts.tables import facts
from memory.facts.vocabulary import parse_fact_label

SHOWN_OF_EACH = 6


def todo(caller: Caller, limit: int | None = SHOWN_OF_EACH) -> Reply:
    with caller.memory.store.read() as connection:
        promised = open_commitments(connection, caller.viewer)
    today = now().astimezone(caller.viewer.timezone).date()
    groups = {
        "Overdue": [fact for fact in reversed(promised) if fact.due and fact.due < today],
        "Coming up": [fact for fact in promised if fact.due and fact.due >= today],
        "No date": [fact for fact in promised if not fact.due],
    }
    blocks = [line for heading, group in groups.items() for line in _group(caller, heading, group, limit)]
    return Reply(blocks or say("No open commitments.").blocks, list(map(fact_json, promised)))


def follow(caller: Caller, topic: str = "") -> Reply:
    if topic:
        with caller.memory.store.write() as connection:
            follows.follow(connection, _person(caller), topic)
    with caller.memory.store.read() as connection:
        followed = follows.followed_by(connection, _person(caller))
    lead = "Your recaps and digests put these first:" if followed else "You follow no topics."
    topics = [
        block(Shape.ITEM, name, buttons=(Button("Unfollow", "unfollow", f"id:{id_}"),))
        for id_, name in followed.items()
    ]
    return Reply([block(Shape.TEXT, lead), *topics], list(followed.values()))


def unfollow(caller: Caller, topic: str) -> Reply:
    with caller.memory.store.write() as connection:
        follows.unfollow(connection, _person(caller), topic)
    return follow(caller)


def digest(caller: Caller, setting: str = "") -> Reply:
    with caller.memory.store.write() as connection:
        wanted = _changed(subscription_of(connection, _person(caller)), setting)
        subscribe(connection, _person(caller), wanted)
    at = f"at {caller.memory.settings.briefs.hour}:00 ({caller.viewer.timezone})"
    digests = {None: "off", Cadence.DAILY: f"every day {at}", Cadence.WEEKLY: f"on Mondays {at}"}
    choices = [choice for choice in (*Cadence, "off") if choice != (wanted.cadence or "off")]
    other_way = f"reminders {'off' if wanted.wants_reminders else 'on'}"
    blocks = [
        block(
            Shape.TEXT,
            strong("Digest: "),
            digests[wanted.cadence],
            buttons=tuple(Button(choice.title(), "digest", choice) for choice in choices),
        ),
        block(
            Shape.TEXT,
            strong("Reminders: "),
            f"the day before something is due, {at}" if wanted.wants_reminders else "off",
            buttons=(Button(f"Turn {other_way}", "digest", other_way),),
        ),
    ]
    return Reply(blocks, {"digest": wanted.cadence, "reminders": wanted.wants_reminders})


def digest_due(caller: Caller, bookmark: str) -> Reply:
    """Nothing is sent after a quiet period, or to someone who has since opted out."""
    with caller.memory.store.read() as connection:
        is_wanted = subscription_of(connection, _person(caller)).cadence
        scope = from_bookmark(connection, caller.viewer, bookmark)
    if not is_wanted or (gathered := gather_recap(caller.memory, caller.viewer, scope)).is_quiet:
        return Reply([])
    stop = block(Shape.NOTE, "You asked for this digest.", buttons=(Button("Stop digests", "digest", "off"),))
    return Reply([*word_recap(caller, gathered).blocks, stop])


def reminder(caller: Caller, label: str) -> Reply:
    """Nothing is sent if it has since been done, moved or hidden."""
    with caller.memory.store.read() as connection:
        is_wanted = subscription_of(connection, _person(caller)).wants_reminders
        promised = open_commitments(connection, caller.viewer, facts.c.id == parse_fact_label(label))
    if not (is_wanted and promised):
        return Reply([])
    buttons = (Button("Why", "why", promised[0].label), Button("Stop reminders", "digest", "reminders off"))
    return Reply([block(Shape.TEXT, strong("Due soon")), *fact_item(promised[0], caller.viewer, buttons)])


def _group(caller: Caller, heading: str, group: list[Fact], limit: int | None) -> list[Block]:
    shown = group[:limit]
    blocks = [block(Shape.HEADING, heading)] if group else []
    blocks += [line for fact in shown for line in fact_item(fact, caller.viewer)]
    if left_out := len(group) - len(shown):
        blocks.append(block(Shape.TEXT, quiet(f"Not shown: {counted(left_out, 'other')}.")))
    return blocks


def _changed(current: Subscription, setting: str) -> Subscription:
    match setting.lower().split():
        case []:
            return current
        case ["daily" | "weekly" as cadence]:
            return replace(current, cadence=Cadence(cadence))
        case ["off"]:
            return replace(current, cadence=None)
        case ["reminders"] | ["reminders", "on"]:
            return replace(current, wants_reminders=True)
        case ["reminders", "off"]:
            return replace(current, wants_reminders=False)
    raise BadInputError("Say daily, weekly, off, reminders on or reminders off.")


def _person(caller: Caller) -> int:
    if caller.viewer.person_id is None:
        raise BadInputError("This belongs to a person. Say whom with --as.")
    return caller.viewer.person_id
