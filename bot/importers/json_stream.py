"""Reads a JSON file one record at a time, so that its size does not matter."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TypeVar

import ijson
from pydantic import ValidationError

from bot.importers import limits
from bot.importers.files import BadFileError, File
from bot.importers.source import Unreadable
from bot.payload import Payload, first_problem

Record = TypeVar("Record", bound=Payload)
# Slack cuts long text in mid-emoji. ijson garbles a first half, and gives up on the file at a second half.
_HIGH, _LOW = r"\\u[dD][89abAB]\w\w", r"\\u[dD][c-fC-F]\w\w"
_HALF_AN_EMOJI = re.compile(rf"(?=\\u[dD])(?<!\\)(?:{_HIGH}(?!{_LOW})|(?<!{_HIGH}){_LOW})")
_ESCAPE_LENGTH = 6
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def read_records(file: File, model: type[Record], field: str | None = None) -> Iterator[Record | Unreadable]:
    """The items of the list that the file is, or that it has under `field`. Damage ends the file there."""
    try:
        with _parsing(file) as parser:
            if field:
                parser.seek(field)
            for number, raw in enumerate(parser.items(), start=1):
                try:
                    yield model.model_validate(raw)
                except ValidationError as error:
                    yield Unreadable(f"{file.path}, record {number}", first_problem(error))
            parser.finish()
    except BadFileError as error:
        yield error.unreadable


def read_field(file: File, model: type[Record], field: str) -> Record:
    """One field of the object that the file is."""
    with _parsing(file) as parser:
        parser.seek(field)
        raw = parser.value(next(parser.events))
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        raise BadFileError(file.path, f'in "{field}", {first_problem(error)}') from error


class _Parser:
    """ijson's events, with limits on nesting and on the size of one record."""

    def __init__(self, file: File, stream: IO[str]) -> None:
        self._path = file.path
        self._stream = stream
        self._record_bytes = 0
        self._depth = 0
        self.events = self._events()

    def read(self, size: int) -> bytes:
        text = self._stream.read(size)
        while "\\" in text[-_ESCAPE_LENGTH:] and len(text) <= limits.MAX_RECORD_BYTES:
            if not (rest_of_escape := self._stream.read(_ESCAPE_LENGTH)):
                break
            text += rest_of_escape
        data = _HALF_AN_EMOJI.sub(r"\\ufffd", text).encode()
        self._record_bytes += len(data)
        if self._record_bytes > limits.MAX_RECORD_BYTES:
            limit = limits.spell_size(limits.MAX_RECORD_BYTES)
            raise BadFileError(self._path, f"has a record larger than {limit}, the limit")
        return data

    def seek(self, field: str) -> None:
        for event, value in self.events:
            self._record_bytes = 0
            if self._depth == 1 and event == "map_key" and value == field:
                return
        raise BadFileError(self._path, f'"{field}" is missing')

    def items(self) -> Iterator[object]:
        if next(self.events)[0] != "start_array":
            raise BadFileError(self._path, "expected a JSON list")
        while (first := next(self.events))[0] != "end_array":
            yield self.value(first)

    def value(self, first: tuple[str, object]) -> object:
        self._record_bytes = 0
        outside = self._depth - _DEPTH_CHANGE.get(first[0], 0)
        builder = ijson.ObjectBuilder()
        builder.event(*first)
        while self._depth > outside:
            builder.event(*next(self.events))
        return builder.value

    def finish(self) -> None:
        """Damage after the last record may mean that records were lost, so it is found too."""
        for _ in self.events:
            pass

    def _events(self) -> Iterator[tuple[str, object]]:
        # Without use_float, an integer of thousands of digits crashes the interpreter inside ijson.
        for event, value in ijson.basic_parse(self, use_float=True):
            self._depth += _DEPTH_CHANGE.get(event, 0)
            if self._depth > limits.MAX_JSON_DEPTH:
                raise BadFileError(
                    self._path, f"JSON nested more than {limits.MAX_JSON_DEPTH} deep, the limit"
                )
            yield event, value


@contextmanager
def _parsing(file: File) -> Iterator[_Parser]:
    with file.open_text() as stream:
        try:
            yield _Parser(file, stream)
        except ijson.JSONError as error:
            raise BadFileError(file.path, "not valid JSON: damaged or cut short") from error
