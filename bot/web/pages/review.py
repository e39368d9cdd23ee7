"""The review queue."""

from bot.commands.review import waiting_for_review
from bot.web.visit import View, Visit

SHOWN_OF_EACH = 15


def page(visit: Visit) -> View:
    return View("review", "Review", queue=waiting_for_review(visit.caller, SHOWN_OF_EACH))
