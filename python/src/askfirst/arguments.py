"""The gate judges the values that a tool will get: after its defaults, coercions and validators."""

import inspect
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from .errors import AskfirstError, NoEffectError
from .values import Json, JsonObject, to_object

Validate = Callable[[JsonObject], Mapping[str, object]]
"""Raises `ValidationError`."""


def judged_form(values: Mapping[str, object], given: Mapping[str, object]) -> JsonObject:
    """A default of None is left out, so that a policy need not declare it."""
    kept = {name: value for name, value in values.items() if value is not None or name in given}
    return to_object(kept)


def values_to_run(validate: Validate, stored: Json) -> Mapping[str, object]:
    """The stored arguments as the tool's own types. It runs only if that changes none of them."""
    try:
        values = validate(to_object(stored))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise NoEffectError(f"The tool refuses its arguments: {place}: {first['msg']}.") from None
    if _differs(stored, values):
        raise NoEffectError("The tool's defaults or validators would change what was approved.")
    return values


def _differs(stored: Json, value: object) -> bool:
    if isinstance(stored, dict):
        members = value.model_dump(by_alias=True) if isinstance(value, BaseModel) else value
        members = getattr(members, "__dict__", members)
        if not isinstance(members, Mapping):
            return True
        named = {str(name): member for name, member in members.items()}
        return any(_differs(stored.get(name), named.get(name)) for name in {*stored, *named})
    if isinstance(stored, list) and isinstance(value, list | tuple):
        return len(stored) != len(value) or any(map(_differs, stored, value))
    if isinstance(value, Decimal):
        return isinstance(stored, str) or value != Decimal(str(stored))
    if value is None or stored is None or isinstance(value, str | int | float):
        return value != stored
    # A date, an id or a path has many spellings.
    return False


class _Schema(GenerateJsonSchema):
    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"type": "number"}


class Signature:
    """A function's parameters, as a validator and a JSON Schema."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.parameters = inspect.signature(function)
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, tuple[object, object]] = {}
        self._names: dict[str, str] = {}
        is_open = False
        for name, each in self.parameters.parameters.items():
            if each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL):
                raise AskfirstError("invalid_request", f"{name}: a tool's parameters need names")
            is_open |= each.kind is each.VAR_KEYWORD
            if each.kind is each.VAR_KEYWORD:
                continue
            # A field could not have a name such as `schema` or `_id`.
            field = f"field{len(fields)}"
            default = ... if each.default is each.empty else each.default
            if isinstance(default, FieldInfo):
                raise AskfirstError("invalid_request", f"{name}: put its Field in Annotated[...]")
            fields[field] = (hints.get(name, object), Field(default, alias=name))
            self._names[field] = name
        config = ConfigDict(extra="allow" if is_open else "forbid")
        make: Callable[..., type[BaseModel]] = create_model
        self._model = make("Arguments", __config__=config, **fields)
        self.schema = self._model.model_json_schema(schema_generator=_Schema)

    def validate(self, args: Mapping[str, object]) -> dict[str, object]:
        return {self._names.get(name, name): v for name, v in self._model.model_validate(args)}

    def bind(self, args: tuple[object, ...], named: Mapping[str, object]) -> dict[str, object]:
        self.parameters.bind_partial(*args, **named)
        return {**dict(zip(self._names.values(), args, strict=False)), **named}
