"""What the waiting messages will cost to read, roughly."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select

from memory.access.tables import channels
from memory.diary.tables import message_texts, messages, windows
from memory.llm.provider import price_of

CHARS_PER_TOKEN = 3.5
# Instructions, names and Consolidate's lists, spread over the messages of a request.
ADDED_CHARS_PER_MESSAGE = 230
OUTPUT_TOKENS_PER_MESSAGE = 35


@dataclass(frozen=True, slots=True)
class Estimate:
    messages: int
    input_tokens: int
    output_tokens: int

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def dollars(self, model: str) -> float | None:
        return price_of(model, self.input_tokens, self.output_tokens)


def estimate(connection: Connection, which_windows: ColumnElement[bool]) -> Estimate:
    count, chars = connection.execute(
        select(func.count(), func.coalesce(func.sum(func.length(message_texts.c.text)), 0))
        .select_from(
            messages.join(message_texts).join(windows).join(channels, channels.c.id == windows.c.channel_id)
        )
        .where(which_windows, ~channels.c.is_local_only, ~messages.c.is_automatic)
    ).one()
    sent = chars + count * ADDED_CHARS_PER_MESSAGE
    return Estimate(count, round(sent / CHARS_PER_TOKEN), count * OUTPUT_TOKENS_PER_MESSAGE)
