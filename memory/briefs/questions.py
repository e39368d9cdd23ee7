"""Finds the questions that were left open."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from memory.access.viewer import Viewer
from memory.briefs.fluency import without_preamble
from memory.briefs.phrases import sentences_of, subjects_of
from memory.db.columns import among
from memory.diary.reads import Message, list_messages
from memory.diary.tables import messages

TURNS_TO_ANSWER = 3
MIN_SUBJECTS = 2
MIN_SPOKEN_SUBJECTS = 3
PUT_OFF_WITHIN = 80  # characters of a spoken answer; later on it is about something else

_PUT_OFF = re.compile(
    r"\b(?:no idea|not sure(?: yet)?[.,]|(?:don't|do not) know(?: yet)?(?:[.,]|$)|dunno|tbd"
    r"|(?:i'll|will|let me|need to|have to) (?:check|find out|ask)|get back to you|offline|async"
    r"|park (?:it|this|that))|不知道|不确定|不清楚|待定|再说|回头",
    re.IGNORECASE,
)
_LEFT_OPEN = re.compile(
    r"\b(?:(?:an|one|the|still|another) open (?:question|point)|still (?:undecided|unclear|unresolved)"
    r"|(?:still )?(?:need|have) to (?:decide|figure out|work out) (?:whether|if|how|what|who|when|which)"
    r"|(?:haven't|have not|not yet) (?:decided|settled|agreed)|yet to be decided|tbd"
    r"|(?:take|discuss|continue|revisit|decide|defer|postpone|make (?:the|a) (?:call|decision))\b.{0,80}"
    r"\b(?:offline|async(?:hronously)?|next (?:call|meeting|week|time)))\b|还没定|待定|尚未决定",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"(?:^|[,:] )(?:(?:so|and|but|also|ok|hey|@\S+),? ){0,3}(?:wh(?:at|o|en|ere|ich|y)|how|should|shall|can"
    r"|could|do|does|did|is|are|was|were|will|would|has|have|any(?:one|body))\b"
    r"|[吗呢谁哪]|什么|怎么|多少|是否|要不要",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class OpenQuestion:
    message: Message
    quote: str


def open_questions(
    connection: Connection, viewer: Viewer, said: Sequence[Message], settled: Collection[int]
) -> list[OpenQuestion]:
    """Those that nobody answered, or whose answer put them off. `settled` messages led to a fact."""
    raised = [
        OpenQuestion(message, quote)
        for message in said
        if not (message.is_noise or message.id in settled) and (quote := _question_in(message))
    ]
    if not raised:
        return []
    # An answer counts even if it came after the period.
    is_later = among(messages.c.window_id, {one.message.window_id or 0 for one in raised})
    later = list_messages(connection, viewer, is_later & (messages.c.said_at > said[-1].said_at))
    talks: dict[tuple[int, object], list[Message]] = defaultdict(list)
    places = {}
    for message in (*said, *later):
        talk = talks[message.channel_id, message.thread or message.meeting or message.window_id]
        talk.append(message)
        places[message.id] = (talk, len(talk))
    unanswered = [one for one in raised if _is_open(one, *places[one.message.id])]
    replied = _replied_to(connection, [one.message for one in unanswered])
    return [one for one in unanswered if (one.message.channel_id, one.message.source_id) not in replied]


def _question_in(message: Message) -> str | None:
    text = message.text
    if "?" not in text and "？" not in text and not (message.meeting and _LEFT_OPEN.search(text)):
        return None
    least = MIN_SPOKEN_SUBJECTS if message.offset_seconds is not None else MIN_SUBJECTS
    for sentence in reversed(sentences_of(text)):
        is_question = sentence.removesuffix(", right?").endswith(("?", "？")) and _ASKS.search(sentence)
        if (is_question or _LEFT_OPEN.search(sentence)) and len(subjects_of(sentence)) >= least:
            return without_preamble(sentence)
    return None


def _is_open(question: OpenQuestion, talk: list[Message], position: int) -> bool:
    if _LEFT_OPEN.search(question.quote):
        return True
    asker = question.message.author_id
    following = talk[position : position + 10 * TURNS_TO_ANSWER]
    answers = [one for one in following if one.author_id != asker and not one.is_noise][:TURNS_TO_ANSWER]
    if not answers:
        return not any(one.author_id != asker for one in talk[position + len(following) :][:1])
    first, *rest = answers
    about = subjects_of(question.quote)
    opening = first.text if first.offset_seconds is None else first.text[:PUT_OFF_WITHIN]
    return bool(_PUT_OFF.search(opening)) and not any(about & subjects_of(one.text) for one in rest)


def _replied_to(connection: Connection, asked: Sequence[Message]) -> set[tuple[int, str]]:
    if not asked:
        return set()
    replies = select(messages.c.channel_id, messages.c.reply_to).where(
        among(messages.c.channel_id, {one.channel_id for one in asked}),
        messages.c.said_at >= asked[0].said_at,
        messages.c.reply_to.in_({one.source_id for one in asked}),
        ~messages.c.is_noise & ~messages.c.is_erased,
    )
    return {(row.channel_id, row.reply_to) for row in connection.execute(replies)}
