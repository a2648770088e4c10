"""Python's values as the gate's JSON."""

import dataclasses
import hashlib
import math
import re
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from typing import TypeAlias

import rfc8785
from pydantic import BaseModel, RootModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from .errors import AskfirstError

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"
JsonObject: TypeAlias = "dict[str, Json]"

DEEPEST = 64
LARGEST_INTEGER = 2**53 - 1
SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def to_json(value: object, path: str = "args", depth: int = 0) -> Json:
    """A copy. It refuses what JSON would change, so that what is judged is what runs."""
    if depth > DEEPEST:
        raise AskfirstError("too_deep", f"A value is nested more than {DEEPEST} levels deep.")
    if isinstance(value, Enum):
        return to_json(value.value, path, depth + 1)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        if re.search("[\ud800-\udfff]", value):
            raise _refused(path, "holds half of a surrogate pair")
        return value
    if isinstance(value, int | float | Decimal):
        return _number(value, path)
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return [to_json(item, f"{path}[{at}]", depth + 1) for at, item in enumerate(items)]
    members = _members_of(value)
    if members is not None:
        return {
            _name(key, path): to_json(item, f"{path}.{key}", depth + 1)
            for key, item in members.items()
        }
    try:
        return to_json(to_jsonable_python(value), path, depth + 1)
    except (PydanticSerializationError, UnicodeError) as error:
        raise _refused(path, f"is a {type(value).__name__}, which JSON cannot hold") from error


def to_object(value: object, path: str = "args") -> JsonObject:
    copy = to_json(value, path)
    if not isinstance(copy, dict):
        raise _refused(path, "must be a mapping, a dataclass or a model")
    return copy


def _members_of(value: object) -> Mapping[object, object] | None:
    if isinstance(value, BaseModel) and not isinstance(value, RootModel):
        value = value.model_dump(by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value if isinstance(value, Mapping) else None


def _name(key: object, path: str) -> str:
    if isinstance(key, bool) or not isinstance(key, str | int):
        raise _refused(path, "has a key that is not text")
    return str(to_json(key, path))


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


def seconds(wait: float | str | None, name: str = "wait") -> float:
    """From seconds, or from text such as `30s`."""
    written = re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|[smhd])?", str(wait).strip())
    if isinstance(wait, str) and written:
        return float(written[1]) * SECONDS_IN[written[2] or "s"]
    if isinstance(wait, str) or not (wait or 0) >= 0:
        raise AskfirstError("invalid_request", f"{name}: give seconds, or a duration such as 30s")
    return wait or 0
