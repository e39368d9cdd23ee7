"""What a page or an action is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import Connection

from bot.commands.caller import Caller
from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.entities.reads import Entities
from memory.errors import BadInputError

Form = TypeVar("Form", bound=BaseModel)
RowId = Annotated[int, Field(ge=0, lt=2**31)]


@dataclass(frozen=True, slots=True)
class Visit:
    """One request, or one push. Its viewer was worked out for it alone."""

    memory: Memory
    viewer: Viewer
    path: str
    given: Mapping[str, str]  # from the path, the query and the form

    @property
    def caller(self) -> Caller:
        return Caller(self.memory, self.viewer)

    def parse(self, form: type[Form]) -> Form:
        """An empty field counts as not given."""
        try:
            return form.model_validate({name: value for name, value in self.given.items() if value})
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInputError(f"{str(fault['loc'][0]).capitalize()}: {fault['msg']}.") from None

    def entities(self, connection: Connection) -> Entities:
        return Entities(connection, self.viewer, self.memory.settings.entities)

    def link(self, **changed: object) -> str:
        """This page, with some of its query changed."""
        query = {name: value for name, value in {**self.given, **changed}.items() if value}
        return f"{self.path}?{urlencode(query)}"


class View:
    def __init__(self, template: str, title: str, **values: object) -> None:
        self.template = template
        self.values = values | {"title": title}


@dataclass(frozen=True, slots=True)
class Done:
    notice: str = ""
    go: str | None = None  # the page to show next, if not the same one
    version: int | None = None  # of what was saved


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    markdown: str


@dataclass(frozen=True, slots=True)
class Piece:
    """Part of a streamed reply."""

    text: str = ""
    view: View | None = None


Page = Callable[[Visit], View | Download]
Action = Callable[[Visit], Done | Iterator[Piece]]
