"""The base of the typed values that other programs' JSON becomes on arrival."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError, model_validator

Identifier = Annotated[str, Field(pattern=r"^[\w.-]{1,64}$")]
IdentifierOrEmpty = Annotated[str, Field(pattern=r"^[\w.-]{0,64}$")]
_Item = TypeVar("_Item")
# Reporting every bad item of a long list would take far more memory than the list.
Many = Annotated[tuple[_Item, ...], FailFast()]


class Payload(BaseModel):
    """Unknown fields are ignored, and a null field counts as a missing one."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, raw: object) -> object:
        if not isinstance(raw, dict):
            return raw
        return {key: value for key, value in raw.items() if value is not None}


def first_problem(error: ValidationError) -> str:
    """One short phrase that names the field, and repeats none of the input."""
    problem = error.errors()[0]
    field = ".".join(str(part) for part in problem["loc"])
    if not field:
        return "not a JSON object"
    if problem["type"] == "missing":
        return f'"{field}" is missing'
    return f'"{field}" is not valid: {problem["msg"].removeprefix("Value error, ")}'
