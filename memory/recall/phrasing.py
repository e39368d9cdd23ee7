"""How questions are put, apart from what they are about."""

import re
from enum import Enum, auto

from memory.facts.vocabulary import Kind


class Intent(Enum):
    WHAT = auto()
    WHY = auto()
    WHO = auto()
    WHEN = auto()
    AMOUNT = auto()
    WHETHER = auto()


_INTENTS = {
    Intent.WHY: r"\b(?:why|how come|reasons?|caused?|causing)\b|为什么|为啥|为何|原因|怎么回事|根因",
    Intent.WHO: r"^\W*(?:\w+ )?who(?:m|se|s)?\b|谁",
    Intent.WHEN: r"^\W*(?:\w+ )?whens?\b|\b(?:what|which) (?:time|day|date|month|year)\b"
    r"|\b(?:deadline|due)\b|什么时候|啥时候|哪一?天|几[点号月]|周几|何时",
    Intent.AMOUNT: r"\bhow (?:many|much|long|often|big|far|old)\b|多[少久长大高]|几",
    Intent.WHETHER: r"^\W*(?:is|are|was|were|do|does|did|can|could|will|would|should|has|have)\b"
    r"|吗|是否|(.)不\1",
}
_KINDS = {
    Kind.COMMITMENT: r"\b(?:promised?|commit(?:ted|ments?)|action items?|to-?dos?)\b|承诺|答应",
    Kind.CONSTRAINT: r"\b(?:rules|constraints)\b|规定",
    Kind.INSIGHT: r"\b(?:learn(?:ed|t)?|lessons|insights)\b|教训",
    Kind.DECISION: r"\b(?:decided?|decisions?|agreed?|settled?)\b|决定|定了",
}
_TALK = (
    r"decided?|decisions?|agreed?|settled?|discuss(?:ed|ing|ions?)?|sa(?:y|id)|talk(?:ed|ing)?|mention(?:ed)?"
    r"|conclu(?:ded?|sions?)|happened|promised?"
)
_CHINESE_TALK = "决定|讨论|说过|说了|定了|定的|聊了"
_FRAME = re.compile(
    rf"\b(?:{_TALK}|thinks?|thought|opinions?|summari[sz]e|summary|remind me|tell me|(?:does )?anyone know"
    r"|end(?:ed)? up|land(?:ed)? on|go(?:ing)? with|went with|currently|these days|nowadays|again|anything"
    r"|please|(?<=what )(?:kinds?|types?|sorts?) of|(?<=how )(?:many|much|come)"
    r"|(?<=the )(?:group|team)(?! \w+s\b))\b"
    rf"|{_CHINESE_TALK}|为什么|为啥|什么时候|怎么回事|怎么样?|什么|多少|哪[个家些里儿一]?|是不是|有没有"
    r"|请问|我们|咱们|现在|目前|最后|到底|来着|[谁啥吗呢的了是]",
    re.IGNORECASE,
)
_LEANS_ON_CONTEXT = re.compile(
    r"^\W*(?:and|but|so|what about|how about)\b|\b(?:it|its|that|this|they|them|those|there|he|she)\b"
    r"|^那|[这那]个|它"
)


def intent_of(text: str) -> Intent:
    return next((intent for intent, cue in _INTENTS.items() if re.search(cue, text.lower())), Intent.WHAT)


def kind_of(text: str) -> Kind | None:
    return next((kind for kind, cue in _KINDS.items() if re.search(cue, text.lower())), None)


def without_kind(text: str, kind: Kind) -> str:
    return re.sub(_KINDS[kind], " ", text, flags=re.IGNORECASE)


def asks_what_was_said(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_TALK})\b|{_CHINESE_TALK}", text.lower()))


def leans_on_context(text: str) -> bool:
    return bool(_LEANS_ON_CONTEXT.search(text.lower()))


def without_frame(text: str) -> str:
    return " ".join(_FRAME.sub(" ", text).split())
