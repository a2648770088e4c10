"""A function's parameters, as a validator and a JSON Schema."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from .errors import AskfirstError
from .values import to_object


class _Schema(GenerateJsonSchema):
    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"type": "number"}


class Signature:
    def __init__(self, function: Callable[..., object]) -> None:
        whole = inspect.signature(function)
        # What a partial binds is the host's, such as a credential, and no argument of the tool.
        bound = function.keywords if isinstance(function, functools.partial) else {}
        own = [each for name, each in whole.parameters.items() if name not in bound]
        self.parameters = whole.replace(parameters=own)
        fields: dict[str, tuple[object, object]] = {}
        self._names: dict[str, str] = {}
        for each in own:
            if each.kind is not each.VAR_KEYWORD:
                # A field could not have a name such as `schema` or `_id`.
                field = f"field{len(fields)}"
                fields[field] = _field_of(each, function)
                self._names[field] = each.name
        is_open = any(each.kind is each.VAR_KEYWORD for each in own)
        self._bound = bound.keys()
        config = ConfigDict(extra="allow" if is_open else "forbid")
        make: Callable[..., type[BaseModel]] = create_model
        try:
            self._model = make("Arguments", __config__=config, **fields)
            self.schema = self._model.model_json_schema(schema_generator=_Schema)
        except PydanticUserError as error:
            problem = "A parameter has a type that JSON cannot hold. Bind it with functools.partial"
            raise AskfirstError("invalid_request", f"{problem}, by name.") from error

    def validate(self, args: Mapping[str, object]) -> dict[str, object]:
        given = {name: value for name, value in args.items() if name not in self._bound}
        try:
            model = self._model.model_validate(given)
        except ValidationError:
            # A strict type takes its JSON form only from JSON.
            model = self._model.model_validate_json(json.dumps(to_object(given)))
        named = {name: getattr(model, field) for field, name in self._names.items()}
        return {**named, **(model.model_extra or {})}

    def bind(self, args: tuple[object, ...], named: Mapping[str, object]) -> dict[str, object]:
        self.parameters.bind_partial(*args, **named)
        return {**dict(zip(self._names.values(), args, strict=False)), **named}


def _field_of(each: inspect.Parameter, function: Callable[..., object]) -> tuple[object, object]:
    def refused(problem: str) -> AskfirstError:
        return AskfirstError("invalid_request", f"{each.name}: {problem}")

    if each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL):
        raise refused("a tool's parameters need names")
    if each.name == "self" and each.annotation is each.empty:
        raise refused("guard a method once it is bound, as in agent.guard()(shop.refund)")
    if isinstance(each.default, FieldInfo):
        raise refused("put its Field in Annotated[...]")
    inner = inspect.unwrap(getattr(function, "func", function))
    written = object if each.annotation is each.empty else each.annotation
    try:
        hints = get_type_hints(
            SimpleNamespace(__annotations__={"type": written}),
            getattr(inner if inspect.isroutine(inner) else type(inner).__call__, "__globals__", {}),
            include_extras=True,
        )
    except NameError as error:
        raise refused(f"{error}. Import or define its type at the top of the module") from error
    default = ... if each.default is each.empty else each.default
    return hints["type"], Field(default, alias=each.name)
