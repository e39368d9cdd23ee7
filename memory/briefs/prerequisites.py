"""Reads "A requires B" from the words of a fact."""

import re
from dataclasses import dataclass

from memory.briefs.phrases import sentences_of
from memory.briefs.plans import Plan, doings_of
from memory.dates import MONTH, WEEKDAY

_NEGATIVE = r"(?:\bno|\bnever|\bnot|n['’]t|\bcannot|\bnothing|\bnobody)"
_FORMS = (
    r"^before (?P<action>[^,]+), (?P<step>.+)",
    rf"^(?P<lead>.*?){_NEGATIVE} (?P<action>.+?),? (?:without|until|unless|before) (?P<step>.+)",
    r"^(?P<action>.+?) only (?:after|once|when|with) (?P<step>.+)",
    r"^(?P<step>.+?),? (?:before|prior to|ahead of) (?P<action>[^,;]+)",
    r"^(?P<step>.+?) (?:is|are) (?:required|needed|mandatory|a prerequisite) (?:for|to) (?P<action>[^,;]+)",
    r"^(?P<action>.+?) (?:requires?|needs?(?! to)|depends? on|must have|is blocked on) (?P<step>[^;]+)",
    r"^(?P<action>.+?) (?:must|has to|have to|is|are) (?P<step>.+?) (?:first|before)\b",
    r"^(?P<step>.+?)之?后?，?才(?:能|可以|可)?(?P<action>[^，]+)",
    r"^(?P<action>.+?)之?前，?(?:都|一律)?(?:必须|须|要|得|需要?|先)+(?P<step>.+)",
    r"^(?P<step>.+?)后?，?再(?P<action>[^，]+)",
    r"^(?P<action>.+?)(?:需要|依赖|必须先|须先)(?P<step>.+)",
)
_WAIVED = re.compile(rf"{_NEGATIVE}(?: longer)? (?:need|require)|不再?需要|无需", re.IGNORECASE)
_SKIPPED = re.compile(
    r"(?:\b(?:without|skip\w*|no|not|bypass\w*|before)\b|跳过|不做|不用)([^,.;，。]*)", re.IGNORECASE
)
_A_TIME = re.compile(rf"(?:the |next )?(?:\d+(?:[.:]\d|\s?[ap]m|st|nd|rd|th)|{MONTH}\b|{WEEKDAY}\b)", re.I)
ENOUGH = 0.5


@dataclass(frozen=True, slots=True)
class Prerequisite:
    action: str
    step: str

    def applies_to(self, plan: Plan) -> bool:
        """ "A schema release" is not any release: of a short action, all must be in the plan."""
        return plan.share_of(self.action) > ENOUGH

    def is_in(self, plan: Plan) -> bool:
        own = doings_of(self.step) - doings_of(self.action)
        done = doings_of(_SKIPPED.sub(",", plan.text))
        return len(own & done) >= ENOUGH * len(own)


def prerequisite_in(statement: str) -> Prerequisite | None:
    for sentence in sentences_of(statement):
        forms = () if _WAIVED.search(sentence) else _FORMS
        for match in filter(None, (re.search(form, sentence.rstrip(".。!"), re.I) for form in forms)):
            action = f"{match.groupdict().get('lead', '')} {match['action']}".strip()
            is_step = doings_of(match["step"]) - doings_of(action) and not _A_TIME.match(match["step"])
            if is_step and doings_of(action):
                return Prerequisite(action, match["step"].removesuffix(" first"))
    return None
