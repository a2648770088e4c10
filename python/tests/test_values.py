"""A guarded function's arguments and results, in Python's own types."""

import enum
import functools
import uuid
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, field_serializer

from askfirst import AskfirstError, NoEffectError, current_call
from askfirst.arguments import values_to_run
from askfirst.signature import Signature

NOON = datetime(2030, 1, 2, 12, tzinfo=timezone.utc)


class Speed(enum.Enum):
    SLOW = 1
    FAST = 2


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)
    at: datetime
    most: Decimal = Field(alias="Most")


class Cents(BaseModel):
    amount: Annotated[int, AfterValidator(lambda n: n * 100)]


class Masked(BaseModel):
    amount: int
    admin: bool = Field(exclude=True)

    @field_serializer("amount")
    def hide(self, _):
        return 0


@dataclass(frozen=True, slots=True)
class Point:
    x: int


KINDS = [
    (Speed, Speed.FAST, 2),
    (uuid.UUID, uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
    (set[int], {2, 1}, [1, 2]),
    (tuple[int, date], (1, date(2030, 1, 2)), [1, "2030-01-02"]),
    (bytes, "é".encode(), "é"),
    (Path, Path("/a/b"), "/a/b"),
    (timedelta, timedelta(hours=1), "PT1H"),
    (Point, Point(1), {"x": 1}),
    (dict[uuid.UUID, int], {uuid.UUID(int=0): 1}, {"00000000-0000-0000-0000-000000000000": 1}),
    (Strict, Strict(at=NOON, Most=Decimal("0.1")), {"at": "2030-01-02T12:00:00Z", "Most": 0.1}),
    (Cents, Cents(amount=4), {"amount": 400}),
    (Masked, Masked(amount=4000, admin=True), {"amount": 4000, "admin": True}),
]


def echo_of(kind):
    def echo(value):
        return value, current_call().action.args["value"]

    echo.__annotations__["value"] = kind
    return echo


@pytest.mark.parametrize(("kind", "value", "judged"), KINDS, ids=lambda each: str(each)[:20])
def test_the_gate_judges_the_value_that_the_function_gets(agent, kind, value, judged):
    assert agent.guard("search")(echo_of(kind))(value).result == (value, judged)
    # An executor has only the stored form.
    assert values_to_run(Signature(echo_of(kind)).validate, {"value": judged}) == {"value": value}


@pytest.mark.parametrize(
    ("kind", "change", "stored"),
    [
        (date, lambda day: day + timedelta(days=1), "2030-01-02"),
        (Speed, lambda _: Speed.FAST, 1),
        (Path, lambda path: path.parent, "/a/b"),
        (set[int], lambda items: {*items, 9}, [1]),
    ],
)
def test_a_validator_cannot_change_what_was_approved(kind, change, stored):
    validate = Signature(echo_of(Annotated[kind, AfterValidator(change)])).validate
    with pytest.raises(NoEffectError, match="would change"):
        values_to_run(validate, {"value": stored})


def test_another_spelling_is_no_change():
    validate = Signature(echo_of(datetime)).validate
    assert values_to_run(validate, {"value": "2030-01-02T13:00+01:00"}) == {"value": NOON}


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        (SecretStr("sk_live_1"), "mark it `secret`"),
        (b"\xff", "Base64"),
        (iter([1]), "Make a list"),
        ({1: "a", "1": "b"}, "two keys"),
    ],
)
def test_a_value_that_would_be_lost_is_refused_with_advice(agent, value, advice):
    with pytest.raises(AskfirstError, match=advice):
        agent.guard("search")(echo_of(object))(value)


def test_a_result_comes_back_whole_and_is_stored_as_it_serializes(agent, name):
    def refund_with(result):
        return agent.guard("refund")(lambda customer, amount: result)(name, 1)

    assert list(refund_with(iter([1, 2])).result) == [1, 2]
    assert refund_with({"id": 1234567890123456789}).result == {"id": 1234567890123456789}
    stored = agent.get(refund_with(Masked(amount=4, admin=True)).id).fields["result"]
    assert stored == {"amount": 0}


def test_a_long_number_in_a_result_does_not_cost_its_origins(agent):
    agent.guard("payees")(lambda: ["bia", 2**60]).call(run="r")
    pay = agent.guard("pay")(lambda to, amount: "paid")
    assert pay.call({"to": "bia", "amount": 9}, run="r").state == "succeeded"


def test_what_a_partial_binds_stays_with_the_host(agent):
    def search(query: "str", token: "Unknown") -> "Unknown":  # noqa: F821
        return token, current_call().action.args

    guarded = agent.guard("search")(functools.partial(search, token="sk_live_1"))
    assert guarded("q").result == ("sk_live_1", {"query": "q"})
    assert guarded.call({"query": "q", "token": "mine"}).result[0] == "sk_live_1"
