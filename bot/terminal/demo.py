"""`teamlore demo`: the real pipeline, over an example team, in a home of its own."""

import tempfile
from pathlib import Path

import click

from bot.commands.ask import ask
from bot.commands.checking import check, rehearse
from bot.commands.facts import facts
from bot.commands.recap import recap
from bot.commands.reply import Reply, Shape, block, code, quiet, say, strong
from bot.commands.status import status
from bot.commands.who import who
from bot.terminal.catching_up import catch_up
from bot.terminal.demo_team import JOKE, PEOPLE, WORKSPACE, demo_events
from bot.terminal.options import caller_for
from bot.terminal.render import show
from config.settings import Settings
from memory.bootstrap import Memory
from memory.db.columns import now
from memory.diary.events import Origin
from memory.diary.record import record
from memory.facts.reads import list_facts
from memory.recall.question import Question


@click.command()
@click.option(
    "--keep", metavar="FOLDER", type=click.Path(path_type=Path), help="Keep the example's store here."
)
def demo(keep: Path | None) -> None:
    """It touches none of your own data."""
    with tempfile.TemporaryDirectory() as scratch:
        memory = Memory(Settings().embedded_in(keep or Path(scratch)))
        try:
            with memory.store.write() as connection:
                record(connection, WORKSPACE, demo_events(now()), Origin.EXPORT)
            catch_up(memory)
            _tour(memory)
        finally:
            memory.close()
    show(say("\nNow try your own team: ", code("teamlore import your-slack-export.zip")))


def _tour(memory: Memory) -> None:
    operator, tove = caller_for(memory), caller_for(memory, "tove")
    _scene("Six weeks of a small team's chat went in", "status", status(operator))
    _scene("These facts came out", "facts", facts(operator))
    _scene("A joke stays a joke", "", _fate_of_joke(memory))
    for title, question in (
        ("A decision was reversed, and the current one comes first", "how long do we keep photos?"),
        ("Tove is not in #founders, so for her its facts do not exist", "what is the designer's salary cap?"),
    ):
        _scene(title, f'ask "{question}" --as tove', ask(tove, Question(question)))
    _scene("Tove was away for a week: what touches her?", "recap --since 7d --as tove", recap(tove, "7d"))
    plan, risky = "we ship the next release on Friday", "log the card numbers to debug checkout"
    _scene("A plan meets the rules, and the track record", f'check "{plan}"', check(operator, plan))
    _scene("Has anyone built this before?", 'who "PDF export"', who(operator, "PDF export"))
    _scene("What would security say?", f'rehearse security "{risky}"', rehearse(operator, "security", risky))


def _fate_of_joke(memory: Memory) -> Reply:
    with memory.store.read() as connection:
        kept = list_facts(connection, caller_for(memory).viewer)
    made = [fact.label for fact in kept if any(item.message.text == JOKE for item in fact.evidence)]
    fate = (
        f"It was mistaken for a fact: {made[0]}." if made else "It is in the diary, and no fact rests on it."
    )
    return Reply([block(Shape.QUOTE, f"“{JOKE}” ", quiet(f"— {PEOPLE['wen']}")), block(Shape.TEXT, fate)])


def _scene(title: str, command: str, reply: Reply) -> None:
    typed = [block(Shape.TEXT, quiet("$ "), code(f"teamlore {command}"))] if command else []
    show(Reply([block(Shape.TEXT, strong(f"\n── {title} ──")), *typed, *reply.blocks]))
