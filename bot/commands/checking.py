"""Checks a plan against the record: on request, as a rehearsal, or unasked."""

from collections.abc import Mapping, Sequence

from bot.commands.as_json import Json, fact_json
from bot.commands.caller import Caller
from bot.commands.reply import Block, Reply, Shape, block, code, quiet, say, strong, warning
from bot.commands.with_model import ask_model
from bot.commands.wording import counted, day, fact_item, shorten, source_of
from memory.access.viewer import Viewer
from memory.briefs.foresight import Caution, Clash, foresee, gravest_first
from memory.briefs.plans import Plan
from memory.briefs.rehearsal import Remit, checked_role, with_goals
from memory.briefs.second_opinion import second_opinion
from memory.briefs.slippage import MIN_CASES, Case, TrackRecord, track_record
from memory.briefs.warnings import cautions_about, is_watched, set_watched
from memory.db.columns import now
from memory.diary.reads import get_messages
from memory.errors import BadInputError

SHOWN_OF_EACH = 4
SHOWN_CASES = 8
SHOWN_IN_WARNING = 2

_FORESEEN = {
    Clash.BREAKS: "It would break",
    Clash.OMITS: "It leaves out",
    Clash.CHANGES: "It would change",
    Clash.BEARS: "Also check it against",
}
_OBJECTED = {
    Clash.BREAKS: "“This breaks a rule.”",
    Clash.OMITS: "“A step is missing.”",
    Clash.CHANGES: "“We decided otherwise.”",
    Clash.BEARS: "“How does it square with this?”",
}


def check(caller: Caller, text: str) -> Reply:
    memory, viewer = caller.memory, caller.viewer
    plan = Plan.of(text, now().astimezone(viewer.timezone))
    vector = memory.embed([plan.text])[0]
    cautions, near = foresee(memory, viewer, plan, vector)
    considered = [one.fact for one in near]
    more, fallback = ask_model(
        caller, lambda llm, shareable: second_opinion(llm, shareable, plan, considered)
    )
    cautions = gravest_first([*cautions, *more])
    with memory.store.read() as connection:
        record = track_record(connection, memory.fact_index, viewer, plan, vector)
    blocks = _by_clash(cautions, _FORESEEN, viewer) or say("I found nothing on record against it.").blocks
    data = {"cautions": list(map(_caution_json, cautions)), "track_record": _record_json(record, plan)}
    return Reply([*blocks, *_mirror(record, plan, viewer), *fallback], data)


def rehearse(caller: Caller, role: str, text: str) -> Reply:
    memory, viewer = caller.memory, caller.viewer
    role, plan = checked_role(role), Plan.of(text, now().astimezone(viewer.timezone))
    cautions, near = foresee(memory, viewer, plan, memory.embed([plan.text])[0])
    cautions, considered = with_goals(plan, cautions, near), [one.fact for one in near]
    with memory.store.read() as connection:
        remit = Remit(connection, viewer, memory.settings.entities, role)
        objections = [caution for caution in cautions if remit.covers(caution.fact)]
    more, fallback = ask_model(
        caller, lambda llm, shareable: second_opinion(llm, shareable, plan, considered, role)
    )
    objections = gravest_first([*objections, *more])
    lead = ("What ", strong(role), " could object, going by the record:")
    blocks = [block(Shape.TEXT, *lead), *_by_clash(objections, _OBJECTED, viewer)]
    if not objections:
        blocks = say("I found no rule or goal on record from which ", strong(role), " would object.").blocks
    if others := {one.fact.id for one in cautions} - {one.fact.id for one in objections}:
        outside = f"Outside its remit, the plan touches {counted(len(others), 'fact')}: see "
        blocks.append(block(Shape.TEXT, quiet(outside), code("check"), quiet(".")))
    return Reply([*blocks, *fallback], {"role": role, "objections": list(map(_caution_json, objections))})


def warnings(caller: Caller, setting: str = "") -> Reply:
    if setting.lower() not in ("", "on", "off"):
        raise BadInputError("Say on or off.")
    with caller.memory.store.write() as connection:
        if setting:
            set_watched(connection, caller.viewer, caller.here, setting.lower() == "on")
        is_on = is_watched(connection, caller.here)
    if not is_on:
        return say("Warnings are off in this channel.")
    return say("Warnings are on: if a plan here breaks a rule or omits a step, I say so in its thread.")


def warn(caller: Caller, message_id: str) -> Reply:
    """Nothing is sent if the plan has since been edited away, or warnings turned off."""
    ids = [int(message_id[:18])] if message_id.isdecimal() else []
    with caller.memory.store.read() as connection:
        cautions = [
            caution
            for message in get_messages(connection, caller.viewer, ids).values()
            if is_watched(connection, message.channel_id)
            for caution in cautions_about(connection, caller.memory, caller.viewer, message)
        ]
    headings = {clash: heading.replace("It", "This plan") for clash, heading in _FORESEEN.items()}
    return Reply(_by_clash(cautions[:SHOWN_IN_WARNING], headings, caller.viewer))


def _by_clash(cautions: Sequence[Caution], headings: Mapping[Clash, str], viewer: Viewer) -> list[Block]:
    blocks = []
    for clash, heading in headings.items():
        own = [caution for caution in cautions if caution.clash is clash]
        blocks += [block(Shape.HEADING, heading)] if own else []
        for caution in own[:SHOWN_OF_EACH]:
            statement, details = fact_item(caution.fact, viewer)
            blocks += [statement, *_explained(caution), details]
        if left_out := own[SHOWN_OF_EACH:]:
            blocks.append(block(Shape.TEXT, quiet("Also " + ", ".join(one.fact.label for one in left_out))))
    return blocks


def _explained(caution: Caution) -> list[Block]:
    if caution.is_models:
        return [block(Shape.NOTE, warning(caution.detail), quiet(" (the language model's reading)"))]
    lead = "Not in the plan: " if caution.clash is Clash.OMITS else ""
    return [block(Shape.NOTE, warning(lead + shorten(caution.detail)))] if caution.detail else []


def _mirror(record: TrackRecord, plan: Plan, viewer: Viewer) -> list[Block]:
    cases, slip = record.cases, record.mean_slip
    if slip is None:
        verdict = (
            f"Too few cases to tell: it takes {MIN_CASES} like it, dated and done, and I found {len(cases)}."
        )
    else:
        days = f"{abs(round(slip, 1)):g} day{'' if abs(round(slip, 1)) == 1 else 's'}"
        outcome = f"slipped {days}" if slip > 0 else f"came in {days} early" if slip else "were on time"
        late = sum(case.slip > 0 for case in cases)
        verdict = f"{len(cases)} earlier commitments like it {outcome} on average; {late} came late."
    if likely := record.likely_day(plan):
        verdict += f" The same slip would make it {day(likely, viewer)}."
    blocks = [block(Shape.HEADING, "Track record"), block(Shape.TEXT, verdict)]
    blocks += [line for case in cases[:SHOWN_CASES] for line in _case(case, viewer)]
    if older := cases[SHOWN_CASES:]:
        blocks.append(block(Shape.TEXT, quiet("Also " + ", ".join(case.fact.label for case in older))))
    if record.overdue:
        labels = ", ".join(fact.label for fact in record.overdue)
        blocks.append(
            block(Shape.TEXT, quiet(f"Not counted, being overdue and never reported done: {labels}"))
        )
    return blocks


def _case(case: Case, viewer: Viewer) -> list[Block]:
    outcome = (
        f"{counted(abs(case.slip), 'day')} {'late' if case.slip > 0 else 'early'}" if case.slip else "on time"
    )
    reported = [source_of(done.message, viewer) for done in filter(None, [case.fact.completion])]
    return [
        block(Shape.ITEM, code(case.fact.label), " ", shorten(case.fact.statement)),
        block(
            Shape.NOTE, strong(outcome), f" · promised for {day(case.promised, viewer)} · done: ", *reported
        ),
    ]


def _caution_json(caution: Caution) -> Json:
    return {"clash": caution.clash, "detail": caution.detail, "fact": fact_json(caution.fact)}


def _record_json(record: TrackRecord, plan: Plan) -> Json:
    likely = record.likely_day(plan)
    return {
        "mean_slip_days": record.mean_slip,
        "likely_day": likely.isoformat() if likely else None,
        "cases": [
            {
                "promised": str(c.promised),
                "done": str(c.delivered),
                "slip_days": c.slip,
                "fact": fact_json(c.fact),
            }
            for c in record.cases
        ],
        "overdue": list(map(fact_json, record.overdue)),
    }
