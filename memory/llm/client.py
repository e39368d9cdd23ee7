"""Asks the model. Never call it inside a write transaction: it is slow, and writes to the ledger itself."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from config.llm import LlmSettings
from memory.db.store import Store
from memory.llm.errors import BadOutputError, UnavailableError, UnreadableError
from memory.llm.ledger import Usage, budget_refusal, record_usage
from memory.llm.provider import addressed, load_litellm, named_errors, price_of, with_retries

BYTES_PER_TOKEN = 4  # where a server reports no usage
MAX_REPEATED_CHARS = 4000  # of a bad reply, when asking for its repair
SHOWN_FAULTS = 3

Messages = list[dict[str, str]]
Schema = TypeVar("Schema", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Prompt:
    purpose: str  # its line in the ledger: "extract", "answer"
    instructions: str  # ours
    content: str  # people's words go here, read through `memory.llm.access.for_model`
    shape: str | None = None  # an example of the reply, where that is shorter than its JSON Schema


class _AnyObject(BaseModel):
    pass


class Llm:
    """Every method raises ModelError, whose text is safe to show and to store."""

    def __init__(self, model: str, settings: LlmSettings, store: Store) -> None:
        self.model = model
        self.settings = settings
        self._store = store

    def complete(self, prompt: Prompt, schema: type[Schema]) -> Schema:
        """A reply that fits the schema. One that does not is sent back once, to be repaired."""
        shape = prompt.shape or f"JSON Schema: {json.dumps(schema.model_json_schema(), ensure_ascii=False)}"
        messages = _messages(f"{prompt.instructions}\nReply with one JSON object only.\n{shape}", prompt)
        reply = self._reply(prompt.purpose, messages, as_json=True)
        try:
            return _parsed(reply, schema)
        except ValidationError as error:
            messages += _repair(reply, error)
        try:
            return _parsed(self._reply(prompt.purpose, messages, as_json=True), schema)
        except ValidationError as error:
            fault = (
                "no valid JSON" if error.errors()[0]["type"] == "json_invalid" else "JSON of the wrong shape"
            )
            raise BadOutputError(f"The model {self.model} replied with {fault}, twice.") from None

    def probe(self) -> None:
        """One tiny request, with none of the team's words. It gets one try, and half the usual time."""
        hasty = {"retries": 0, "timeout_seconds": self.settings.timeout_seconds / 2}
        greeting = Prompt("probe", "Greet the user.", "Hello", '{"greeting": "..."}')
        Llm(self.model, self.settings.model_copy(update=hasty), self._store).complete(greeting, _AnyObject)

    def write(self, prompt: Prompt) -> str:
        """Free text, all at once."""
        return self._reply(prompt.purpose, _messages(prompt.instructions, prompt), as_json=False)

    def stream(self, prompt: Prompt) -> Iterator[str]:
        """Free text, as it comes. It can fail part-way, and is then not tried again."""
        messages = _messages(prompt.instructions, prompt)
        chunks = self._call(messages, stream=True, stream_options={"include_usage": True})
        pieces, reported = [], None
        try:
            with named_errors(self.model):
                for chunk in chunks:
                    reported = getattr(chunk, "usage", None) or reported
                    if chunk.choices and (piece := chunk.choices[0].delta.content):
                        pieces.append(piece)
                        yield piece
        finally:
            self._record(prompt.purpose, messages, "".join(pieces), reported)
        if not pieces:
            raise BadOutputError(f"The model {self.model} replied with nothing.")

    def _reply(self, purpose: str, messages: Messages, *, as_json: bool) -> str:
        options = {"response_format": {"type": "json_object"}} if as_json and self.settings.json_mode else {}
        response = self._call(messages, **options)
        with named_errors(self.model):
            text, ending = response.choices[0].message.content or "", response.choices[0].finish_reason
        self._record(purpose, messages, text, getattr(response, "usage", None))
        if ending in ("length", "content_filter"):
            cause = "length limit" if ending == "length" else "content filter"
            raise UnreadableError(f"The reply of the model {self.model} was cut off by its {cause}.")
        return text

    def _call(self, messages: Messages, **options: Any) -> Any:
        settings = self.settings
        with self._store.read() as connection:
            if refusal := budget_refusal(connection, settings):
                raise UnavailableError(refusal)
        key = settings.api_key.get_secret_value() if settings.api_key else None
        options |= {"timeout": settings.timeout_seconds, "temperature": 0, "drop_params": True}
        options |= addressed(self.model, settings.api_base, key)
        with named_errors(self.model):
            return with_retries(
                lambda: load_litellm().completion(messages=messages, **options), settings.retries
            )

    def _record(self, purpose: str, messages: Messages, reply: str, reported: Any) -> None:
        sent = "".join(message["content"] for message in messages)
        read = getattr(reported, "prompt_tokens", 0) or len(sent.encode()) // BYTES_PER_TOKEN
        written = getattr(reported, "completion_tokens", 0) or len(reply.encode()) // BYTES_PER_TOKEN
        dollars = price_of(self.model, read, written)
        usage = Usage(1, int(dollars is None), len(sent), read, written, dollars or 0)
        with self._store.write() as connection:
            record_usage(connection, self.model, purpose, usage)


def _messages(instructions: str, prompt: Prompt) -> Messages:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": prompt.content}]


def _parsed(reply: str, schema: type[Schema]) -> Schema:
    """Models put thoughts before their JSON, and fences around it."""
    answer = reply.rpartition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    fenced = re.search(r"^```(?:json)?\s*(\{.*\})\s*```", answer, re.DOTALL | re.MULTILINE)
    return schema.model_validate_json(fenced[1] if fenced else answer)


def _repair(reply: str, error: ValidationError) -> Messages:
    faults = "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'reply'}: {fault['msg']}"
        for fault in error.errors()[:SHOWN_FAULTS]
    )
    return [
        {"role": "assistant", "content": reply[:MAX_REPEATED_CHARS] or "(nothing)"},
        {"role": "user", "content": f"That cannot be used ({faults}). Send the whole JSON object again."},
    ]
