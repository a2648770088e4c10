import asyncio
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel

from askfirst import (
    AskfirstError,
    Executor,
    NoEffectError,
    UsedGrantsInMemory,
    connect,
    current_call,
    verify_grant,
)
from askfirst.values import canonical
from conftest import contract

LARGE = {"customer": "c_88", "amount": 432.18}
SMALL = {"customer": "c_88", "amount": 20}


@pytest.fixture
def ran():
    return []


@pytest.fixture
def refund(agent, ran):
    @agent.guard()
    def refund(customer: str, amount: Decimal) -> str:
        ran.append(amount)
        return "refunded"

    return refund


def test_an_ask_runs_once_however_often_it_is_sent(refund, ran, finance, held):
    assert refund.call(LARGE, key="chamada ç").state == "pending"
    finance.approve(*held())
    with ThreadPoolExecutor(6) as pool:
        outcomes = pool.map(lambda _: refund.call(LARGE, key="chamada ç", wait=30), range(6))
    ends = {(each.state, each.decision, each.result) for each in outcomes}
    assert ends == {("succeeded", "ask", "refunded")}
    assert ran == [Decimal("432.18")]
    with pytest.raises(AskfirstError) as refused:
        refund.call(SMALL, key="chamada ç")
    assert refused.value.code == "idempotency_conflict"


def test_a_scripted_reviewers_edit_is_what_runs(gate, name, refund, ran):
    own = {**LARGE, "customer": name}

    def answer(ask):
        return {**own, "amount": 40.1} if ask.fields["agent"] == name else "ignore"

    with gate.scripted_reviewer(["finance"], answer):
        assert refund.call(own, wait="30s").state == "succeeded"
    assert ran == [Decimal("40.1")]


def test_values_arrive_as_their_own_types(agent):
    @dataclass
    class Span:
        since: datetime

    class Filter(BaseModel):
        most: Decimal
        tags: list[str] = ["all"]

    @agent.guard("search")
    def search(span: Span, schema: Filter, page: int = 1, note: str | None = None):
        return span, schema, page, current_call().action.args

    given = Span(datetime(2030, 1, 2, tzinfo=timezone.utc)), Filter(most=Decimal("0.10"))
    *values, judged = search(*given).result
    assert values == [*given, 1]
    assert judged == {
        "span": {"since": "2030-01-02T00:00:00Z"},
        "schema": {"most": 0.1, "tags": ["all"]},
        "page": 1,
    }


@pytest.mark.parametrize(
    "amount", [float("nan"), Decimal("NaN"), float("inf"), Decimal("0.1234567890123456789"), 2**60]
)
def test_what_json_would_change_is_refused(refund, agent, name, amount):
    with pytest.raises(AskfirstError, match=r"args\.amount"):
        refund("c_88", amount)
    assert agent.actions(agent=name) == []


def test_arguments_that_the_signature_refuses_are_blocked(refund, ran):
    wrong = [{"customer": "c"}, {**SMALL, "amount": "lots"}, {**SMALL, "admin": True}]
    assert [refund.call(args).state for args in wrong] == ["blocked"] * 3
    assert ran == []


@pytest.mark.parametrize(
    ("error", "state"), [(NoEffectError("Declined."), "failed"), (OSError("sk_live_1"), "unknown")]
)
def test_an_error_is_an_outcome(agent, name, error, state):
    @agent.guard()
    def refund(customer: str, amount: float):
        raise error

    outcome = refund(name, 20)
    assert (outcome.state, outcome.error) == (state, error)
    assert "sk_live_1" not in json.dumps(agent.get(outcome.id).fields)


def test_stop_reaches_an_async_tool_and_cancelling_leaves_unknown(agent, name, finance):
    async def both():
        started = asyncio.Event()

        @agent.guard("refund")
        async def stops(customer: str, amount: float):
            await finance.aio.stop(current_call().idempotency_key)
            return await asyncio.to_thread(current_call().stopped.wait, 30)

        @agent.guard("refund")
        async def hangs(customer: str, amount: float):
            started.set()
            await asyncio.sleep(60)

        assert (await stops.acall({**SMALL, "customer": name})).result is True
        task = asyncio.create_task(hangs.acall({**SMALL, "customer": "c_2"}))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(both())
    assert [each.state for each in agent.actions(agent=name)] == ["succeeded", "unknown"]


def test_the_request_and_results_give_origins(agent):
    payees = agent.guard("payees")(lambda: ["bia"])
    pay = agent.guard("pay")(lambda to, amount: "paid")
    payees.call(run="r", request="Pay ana.")
    states = [pay.call({"to": to, "amount": 9}, run="r").state for to in ("ana", "bia", "eve")]
    assert states == ["succeeded", "succeeded", "pending"]


def test_an_executor_runs_what_an_agent_cannot(gate, new_key, name):
    keys, used = f"{gate.url}/.well-known/jwks.json", UsedGrantsInMemory()

    def refund(customer: str, amount: Decimal):
        args, grant = {"amount": amount, "customer": customer}, current_call().grant
        return verify_grant(
            grant, keys=keys, tenant="default", tool="refund", args=args, used=used
        ).action

    bot = connect(gate.url, new_key(name, ["agent"]))
    with pytest.raises(AskfirstError, match="executor role"):
        Executor(bot, {"refund": refund}).run()
    executor = Executor(
        connect(gate.url, new_key("x", ["executor"])), {"refund": refund}, poll=0.02
    )
    thread = threading.Thread(target=executor.run)
    thread.start()
    outcome = bot.guard("refund")(lambda customer, amount: "here").call(SMALL, wait=30)
    executor.stop()
    thread.join()
    assert (outcome.state, outcome.result) == ("succeeded", outcome.id)


def test_it_retries_a_busy_gate_and_runs_nothing_on_a_reply_that_is_no_gates():
    replies = [(503, {}), (200, {"roles": ["executor"]}), (200, {"ok": True, "grant": "g"})]

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            status, body = replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Other) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tool = connect(f"http://127.0.0.1:{server.server_port}", "k").guard("t")(lambda: 1 / 0)
        with pytest.raises(AskfirstError) as refused:
            tool()
        server.shutdown()
    assert (refused.value.code, replies) == ("unreachable", [])


@pytest.mark.parametrize("vector", contract("canonical"))
def test_canonical_json(vector):
    assert canonical(json.loads(vector["json"])) == vector["canonical"]


@pytest.mark.parametrize("case", contract("grants")["cases"], ids=lambda case: case["name"])
def test_grants(case):
    shared = contract("grants")
    now = lambda: shared["now"]  # noqa: E731
    expected = {**shared["expected"], "keys": shared["keys"], "now": now}
    expected["used"] = UsedGrantsInMemory(now)
    if not case["fails"]:
        assert verify_grant(case["grant"], **expected).action == "act_1"
    with pytest.raises(AskfirstError, match=f"the {case['fails'] or 'single use'} check"):
        verify_grant(case["grant"], **expected)


@pytest.mark.parametrize(("role", "state"), [("attest", "blocked"), ("executor", "cancelled")])
def test_what_a_validator_refuses_waits_for_nobody(gate, new_key, name, role, state):
    agent = connect(gate.url, new_key(name, ["agent", role]))

    def odd(_):
        raise ValueError("must be even")

    @agent.guard()
    def refund(customer: str, amount: Annotated[float, AfterValidator(odd)]): ...

    outcome = refund(name, 401)
    assert outcome.state == state
    assert "amount: Value error, must be even" in outcome.message


def test_a_key_of_zero_is_a_key(refund, ran):
    assert refund.call(SMALL, key=0).id == refund.call(SMALL, key=0).id
    assert ran == [20]


def test_a_mistake_is_named(agent, refund, gate):
    class Shop:
        def refund(self, amount: float): ...

    for mistake, advice in [
        (lambda: refund.call(SMALL, idempotency_key="k"), "no such option. Use key"),
        (lambda: refund.call(SMALL, key=""), "key: give some text"),
        (lambda: agent.guard()(Shop.refund), "once it is bound"),
        (lambda: connect("http://localhost:port", "k"), "url: give"),
    ]:
        with pytest.raises(AskfirstError, match=advice):
            mistake()


def test_an_executor_takes_a_guarded_function(gate, new_key, name, refund, ran, states):
    connect(gate.url, new_key(name, ["agent"])).propose({"tool": "refund", "args": SMALL}, "k")
    Executor(connect(gate.url, new_key("y", ["executor"])), {"refund": refund}).run_once()
    assert states() == ["succeeded"]


def test_a_thread_that_outlives_its_cancelled_task_reports_the_true_outcome(agent, name, states):
    started, reported = threading.Event(), threading.Event()

    @agent.guard()
    def refund(customer: str, amount: float):
        started.set()
        return current_call().stopped.wait(30) and reported.wait(30)

    async def cancel():
        task = asyncio.create_task(refund.acall({**SMALL, "customer": name}))
        await asyncio.to_thread(started.wait)
        task.cancel()
        await asyncio.wait([task])
        assert states() == ["unknown"]
        reported.set()

    asyncio.run(cancel())
    assert [each.fields.get("result") for each in agent.actions(agent=name)] == [True]


def test_a_task_that_is_cancelled_as_its_tool_ends_still_reports(agent, name):
    @agent.guard()
    async def refund(customer: str, amount: float):
        asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(refund.acall({**SMALL, "customer": name}))
    [action] = agent.actions(agent=name)
    assert agent.get(action.id, timedelta(seconds=30), "ended").state == "succeeded"


def test_the_key_is_in_no_repr_log_or_error(gate, key, agent, refund, caplog):
    caplog.set_level("DEBUG")
    with pytest.raises(AskfirstError) as refused:
        connect(f"{gate.url}/elsewhere", key, retry_for=0).get("act_1")
    parts = [vars(agent), vars(agent.aio), vars(agent.follower), vars(refund), refund("c", 1)]
    shown = repr([parts, str(refused.getrepr()), caplog.text])
    assert key not in shown


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_has_connections_of_its_own(agent, name):
    ids = [agent.propose({"tool": "search", "args": {}}, key).id for key in "ab"]

    def reads_its_own(id):
        try:
            return all(agent.get(id).id == id for _ in range(50))
        except Exception:
            return False

    if not (child := os.fork()):
        os._exit(not reads_its_own(ids[0]))
    assert (reads_its_own(ids[1]), os.waitpid(child, 0)[1]) == (True, 0)
