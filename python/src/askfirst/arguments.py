"""The gate judges the values that a tool will get: after its defaults, coercions and validators."""

import copy
import dataclasses
from collections.abc import Callable, Mapping
from decimal import Decimal

from pydantic import BaseModel, TypeAdapter, ValidationError

from .errors import NoEffectError
from .values import Json, JsonObject, canonical, members_of, names_of, to_json, to_object

Values = Mapping[str, object]
Validate = Callable[[Values], Values]
"""Raises `ValueError`, as Pydantic does."""

WOULD_CHANGE = "The tool's defaults or validators would change what was approved."


class Arguments:
    """One call's arguments on both sides of the tool's validators, which run once."""

    def __init__(self, validate: Validate, given: Values, values: Values | None = None) -> None:
        self._validate = validate
        self.sent = to_object(given)
        self._values = validate(given) if values is None else values
        # A default of None is left out, so that a policy need not declare it.
        kept = {n: value for n, value in self._values.items() if value is not None or n in given}
        self._kept, self.judged = kept, to_object(kept)

    def to_run(self, stored: Json) -> Values:
        """The stored arguments, which a reviewer may have edited, as the tool's own types."""
        if is_same(stored, self.judged) and is_same(stored, self._kept):
            return self._values
        return values_to_run(self._validate, stored, self.input_for(stored))

    def input_for(self, stored: Json) -> JsonObject:
        """What the model would have sent, had it chosen the values in which `stored` differs."""
        before, after = self.judged, to_object(stored)
        changed = {n: v for n, v in after.items() if n not in before or not is_same(v, before[n])}
        return {n: v for n, v in self.sent.items() if n in after or n not in before} | changed


def values_to_run(validate: Validate, stored: Json, given: Values | None = None) -> Values:
    """The tool's validators vet the stored arguments, but may not transform them again."""
    try:
        values = validate(to_object(stored) if given is None else given)
    except ValueError as error:
        raise NoEffectError(refusal_of(error)) from None
    return _members_as_stored(to_object(stored), values)


def refusal_of(error: ValueError) -> str:
    """Without the values, which may be secret."""
    found = error.errors() if isinstance(error, ValidationError) else []
    problems = [": ".join(filter(None, [".".join(map(str, e["loc"])), e["msg"]])) for e in found]
    return f"The tool refuses its arguments: {('; '.join(problems) or str(error)).rstrip('.')}."


def is_same(stored: Json, value: object) -> bool:
    """A field that is None counts as absent. A key does not: to a tool, it may mean "clear"."""
    members = members_of(value)
    if members is not None and isinstance(stored, dict):
        if isinstance(value, Mapping) and stored.keys() != members.keys():
            return False
        return all(is_same(stored.get(name), members.get(name)) for name in {*stored, *members})
    if isinstance(value, list | tuple) and isinstance(stored, list):
        return len(stored) == len(value) and all(map(is_same, stored, value))
    written = to_json(value)
    if (
        isinstance(stored, list)
        and isinstance(written, list)
        and isinstance(value, set | frozenset)
    ):
        return set(map(canonical, stored)) == set(map(canonical, written))
    if canonical(stored) == canonical(written):
        return True
    if isinstance(value, str) or not (isinstance(stored, str) and isinstance(written, str)):
        return False
    # A date, an id or a path has many spellings.
    try:
        return bool(TypeAdapter(type(value)).validate_python(stored) == value)
    except (ValueError, TypeError):
        return False


def _members_as_stored(stored: JsonObject, members: Values) -> dict[str, object]:
    if any(name not in members and value is not None for name, value in stored.items()):
        raise NoEffectError(WOULD_CHANGE)
    return {name: _as_stored(stored.get(name), value) for name, value in members.items()}


def _as_stored(stored: Json, value: object) -> object:
    if is_same(stored, value):
        return value
    if type(value) is type(stored) and isinstance(stored, str | int | float):
        return stored
    if type(stored) in (int, float) and type(value) in (float, Decimal):
        return Decimal(str(stored)) if isinstance(value, Decimal) else float(str(stored))
    if isinstance(stored, list) and isinstance(value, list) and len(stored) == len(value):
        return list(map(_as_stored, stored, value))
    if isinstance(stored, dict) and isinstance(value, dict) and set(map(type, value)) <= {str}:
        return _members_as_stored(stored, value)
    if isinstance(stored, dict) and (
        isinstance(value, BaseModel) or dataclasses.is_dataclass(value)
    ):
        members, changed = _members_as_stored(stored, members_of(value) or {}), copy.copy(value)
        for attribute, name in names_of(value).items():
            object.__setattr__(changed, attribute, members[name])
        if is_same(stored, changed):
            return changed
    raise NoEffectError(WOULD_CHANGE)
