import itertools
import json
from pathlib import Path

import httpx
import pytest

from askfirst import connect
from frameworks import converse

CONTRACT = Path(__file__).parents[2] / "test/contract"
MONEY = {"type": "money", "currency": "USD"}
SMALL = {"then": "allow", "budgets": ["small"]}
POLICY = {
    "version": 1,
    "classes": {"money": {"approvers": "finance", "reportWithin": "3s"}},
    "budgets": {"small": {"amount": 5000, "currency": "USD", "per": "agent", "window": "24h"}},
    "tools": {
        "search": {"class": "read"},
        "payees": {"class": "read", "returns": {"vouches": {"payees": "[]"}}},
        "refund": {
            "class": "money",
            "args": {"customer": "string", "amount": MONEY},
            "target": "customer",
            "rules": [{"if": {"amount": {"max": 50}}, **SMALL}],
        },
        "note": {
            "class": "write-internal",
            "approvers": "finance",
            "rules": [{"if": {"run.untrusted": {"equals": False}}, "then": "allow"}],
        },
        "file": {"class": "money", "args": {"report": "object"}},
        "remove": {
            "class": "money",
            "args": {"customer": "string", "amount": MONEY, "permanent": "boolean"},
            "target": "customer",
            "rules": [
                {"if": {"args.permanent": {"equals": False}, "amount": {"max": 50}}, **SMALL}
            ],
        },
        "pay": {
            "class": "money",
            "args": {"to": "string", "amount": MONEY},
            "target": "to",
            "rules": [{"if": {"target": {"from": ["user", "payees"]}}, **SMALL}],
        },
    },
}
serial = itertools.count()


def contract(name):
    return json.loads((CONTRACT / f"{name}.json").read_text(encoding="utf8"))


@pytest.fixture(scope="session")
def gate(askfirst_gate):
    return askfirst_gate(POLICY)


@pytest.fixture(scope="session")
def finance(gate):
    return gate.reviewer(["finance"])


@pytest.fixture(scope="session")
def new_key(gate):
    admin = {"authorization": f"Bearer {gate.key('admin', ['admin'])}"}
    with httpx.Client(base_url=gate.url, headers=admin, trust_env=False) as http:

        def make(name, roles):
            return http.post("/v1/keys", json={"name": name, "roles": roles}).json()["key"]

        yield make


@pytest.fixture
def name():
    """Budgets are an agent's own, so tests with customers of their own can share one gate."""
    return f"bot-{next(serial)}"


@pytest.fixture
def key(new_key, name):
    return new_key(name, ["agent", "executor", "attest"])


@pytest.fixture
def agent(gate, key):
    return connect(gate.url, key, heartbeat=0.05)


@pytest.fixture
def held(finance, name):
    def find(customer=None):
        asks = finance.actions("pending", agent=name)
        ask = next(each for each in asks if customer in (None, each.args["customer"]))
        return ask.id, ask.revision

    return find


@pytest.fixture
def states(agent, name):
    return lambda: [each.state for each in agent.actions(agent=name)]


@pytest.fixture
def effects():
    return []


@pytest.fixture
def talk(framework, agent, effects):
    def go(script, earlier=None, **more):
        return converse(framework, agent, script, effects.append, earlier and earlier.saved, **more)

    return go
