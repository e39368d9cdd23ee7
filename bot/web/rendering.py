"""Fills the templates. Jinja escapes every value, and nothing is ever marked as safe."""

from datetime import datetime
from functools import cache
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlalchemy import select

from bot.commands import wording
from bot.commands.facts import describe_change
from bot.web.staleness import state_of
from bot.web.visit import View, Visit
from memory.access.tables import people
from memory.access.viewer import Viewer
from memory.db.columns import now
from memory.facts.reads import in_order_said
from memory.facts.vocabulary import fact_label


def render(visit: Visit, view: View) -> str:
    template = _templates().get_template(f"{view.template}.html")
    today = now().astimezone(visit.viewer.timezone).date()
    return template.render(view.values, visit=visit, viewer=visit.viewer, today=today)


def render_page(visit: Visit, view: View) -> str:
    with visit.memory.store.read() as connection:
        name = connection.scalar(select(people.c.name).filter_by(id=visit.viewer.person_id))
    view.values["signed_in_as"] = "The operator" if visit.viewer.is_operator else name
    return render(visit, view)


def render_signed_out(refusal: str = "") -> str:
    return _templates().get_template("sign_in.html").render(refusal=refusal)


def url(path: str, **query: object) -> str:
    return f"{path}?{urlencode(query)}"


def _clock(when: datetime, viewer: Viewer) -> str:
    return f"{when.astimezone(viewer.timezone):%H:%M}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("bot.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "change": describe_change,
        "clock": _clock,
        "counted": wording.counted,
        "day": wording.day,
        "in_order_said": in_order_said,
        "label": fact_label,
        "marks": wording.marks_of,
        "number": "{:,}".format,
        "place": wording.place_of,
        "shorten": wording.shorten,
        "state": state_of,
        "statement": wording.statement_of,
        "url": url,
    }
    return templates
