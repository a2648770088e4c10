"""Python's values as the gate's JSON."""

import dataclasses
import hashlib
import json
import math
import re
from base64 import urlsafe_b64encode
from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from enum import Enum
from typing import TypeAlias

import rfc8785
from pydantic import BaseModel, RootModel, Secret, SecretBytes, SecretStr, TypeAdapter
from pydantic_core import PydanticSerializationError, to_jsonable_python

from .errors import AskfirstError

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"
JsonObject: TypeAlias = "dict[str, Json]"
Duration: TypeAlias = float | str | timedelta
"""Seconds, or text such as `30s`."""

DEEPEST = 64
LARGEST_INTEGER = 2**53 - 1
SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def to_json(value: object, path: str = "args", depth: int = 0) -> Json:
    """A copy. It refuses what JSON would change, so that what is judged is what runs."""
    if depth > DEEPEST:
        raise AskfirstError("too_deep", f"A value is nested more than {DEEPEST} levels deep.")
    if isinstance(value, Enum):
        return to_json(value.value, path, depth + 1)
    if isinstance(value, RootModel):
        return to_json(value.root, path, depth + 1)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        if re.search("[\ud800-\udfff]", value):
            raise _refused(path, "holds half of a surrogate pair")
        return str.__str__(value)
    if isinstance(value, int | float | Decimal):
        return _number(value, path)
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return [to_json(item, f"{path}[{at}]", depth + 1) for at, item in enumerate(items)]
    members = members_of(value, path)
    if members is not None:
        return {name: to_json(item, f"{path}.{name}", depth + 1) for name, item in members.items()}
    if isinstance(value, Secret | SecretStr | SecretBytes):
        raise _refused(path, "hides its value. Take a str, and mark it `secret` in the policy")
    if isinstance(value, Iterator | AsyncIterator):
        raise _refused(path, "can be read only once. Make a list of it")
    try:
        return to_json(to_jsonable_python(value), path, depth + 1)
    except (PydanticSerializationError, UnicodeError) as error:
        if isinstance(value, bytes | bytearray):
            raise _refused(path, "holds bytes that are not UTF-8. Send them as Base64") from None
        raise _refused(path, f"is a {type(value).__name__}, which JSON cannot hold") from error


def to_object(value: object, path: str = "args") -> JsonObject:
    copy = to_json(value, path)
    if not isinstance(copy, dict):
        raise _refused(path, "must be a mapping, a dataclass or a model")
    return copy


_ANY: TypeAdapter[object] = TypeAdapter(object)


def result_form(result: object) -> JsonObject:
    """A report's members for a result, in which a model shows only what it would serialize."""
    try:
        shown = _ANY.dump_python(result, by_alias=True)
        try:
            return {"result": to_json(shown)}
        except AskfirstError:
            # For origins, the gate reads JSON text too, where a NaN or a long number does no harm.
            return {"returned": json.dumps(shown, default=to_json)}
    except Exception:
        return {"returned": None}


def names_of(value: object) -> dict[str, str]:
    """The attributes of a model or a dataclass, each with the name that it is given by."""
    if not isinstance(value, BaseModel):
        return {each.name: each.name for each in dataclasses.fields(value)}  # type: ignore[arg-type]
    aliases = {name: each.validation_alias for name, each in type(value).model_fields.items()}
    return {name: alias if isinstance(alias, str) else name for name, alias in aliases.items()}


def members_of(value: object, path: str = "args") -> Mapping[str, object] | None:
    """As a tool reads them: a model's serializers and exclusions would hide that from the gate."""
    if isinstance(value, RootModel):
        return None
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(type(value)):
        own = {name: getattr(value, attribute) for attribute, name in names_of(value).items()}
        return {**((isinstance(value, BaseModel) and value.model_extra) or {}), **own}
    if not isinstance(value, Mapping):
        return None
    named = {_name(key, path): item for key, item in value.items()}
    if len(named) < len(value):
        raise _refused(path, "has two keys that are the same as text")
    return named


def _name(key: object, path: str) -> str:
    name = to_json(key, path)
    if isinstance(name, bool) or not isinstance(name, str | int):
        raise _refused(path, "has a key that is not text")
    return str(name)


def _number(value: int | float | Decimal, path: str) -> int | float:
    if isinstance(value, int):
        if abs(value) > LARGEST_INTEGER:
            raise _refused(path, "is too large for a JSON number. Send it as text")
        return value
    if not (value.is_finite() if isinstance(value, Decimal) else math.isfinite(value)):
        raise _refused(path, f"is {value}, which is no JSON number")
    if isinstance(value, Decimal) and Decimal(repr(float(value))) != value:
        raise _refused(path, "has more digits than a JSON number keeps. Round it first")
    return float(value)


def _refused(path: str, problem: str) -> AskfirstError:
    return AskfirstError("invalid_json", f"{path} {problem}.")


def canonical(value: Json) -> str:
    """RFC 8785."""
    return rfc8785.dumps(value).decode()


def sha256(text: str) -> str:
    return urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")


def seconds(wait: Duration | None, name: str = "wait") -> float:
    if isinstance(wait, timedelta):
        wait = wait.total_seconds()
    written = re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|[smhd])?", str(wait).strip())
    if isinstance(wait, str) and written:
        return float(written[1]) * SECONDS_IN[written[2] or "s"]
    if isinstance(wait, str) or not (wait or 0) >= 0:
        raise AskfirstError("invalid_request", f"{name}: give seconds, or a duration such as 30s")
    return wait or 0
