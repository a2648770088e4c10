import asyncio
import importlib
import sys

import pytest
from agents import (
    Agent,
    RunConfig,
    RunHooks,
    Runner,
    RunState,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    function_tool,
    tool_input_guardrail,
)
from agents.testing import ScriptedModel, assistant_message, function_call
from pydantic import BaseModel

from askfirst import AskfirstError
from askfirst.adapters.openai_agents import gate_tools, resume
from askfirst.adapters.openai_agents.trial import require_known_sdk
from frameworks import call, scripted_openai_model, tools_of

QUIET = RunConfig(tracing_disabled=True)


@pytest.fixture
def framework():
    return "openai_agents"


def guarded_refund(effects, stops):
    @tool_input_guardrail
    def check(data):
        verdict = ToolGuardrailFunctionOutput
        return (
            verdict.reject_content("No.") if stops(data.context.tool_arguments) else verdict.allow()
        )

    return [function_tool(tools_of(effects.append)[2], tool_input_guardrails=[check])]


@pytest.mark.parametrize("amount", [4, 400])
def test_what_a_guardrail_stops_never_reaches_the_gate(talk, effects, name, states, amount):
    asked = []
    tools = guarded_refund(effects, lambda text: not asked.append(text))
    assert talk([[call("refund", customer=name, amount=amount)]], tools=tools).seen == {"a": "No."}
    assert (states(), len(asked)) == ([], 1)


def test_a_guardrail_that_stops_a_held_call_cancels_it(talk, effects, name, states, finance, held):
    script = [[call("refund", customer=name, amount=400)]]
    first = talk(script, tools=guarded_refund(effects, lambda _: False))
    finance.approve(*held())
    talk(script, first, tools=guarded_refund(effects, lambda _: True))
    assert (effects, states()) == ([], ["cancelled"])


def test_a_guardrail_sees_a_reviewers_edit(talk, effects, name, states, finance, held):
    script = [[call("refund", customer=name, amount=400)]]
    tools = guarded_refund(effects, lambda text: "333" in text)
    first = talk(script, tools=tools)
    finance.edit(*held(), {"customer": name, "amount": 333})
    assert "stopped the reviewer's" in talk(script, first, tools=tools).seen["a"]
    assert (effects, states()) == ([], ["failed"])


@pytest.mark.parametrize("is_slow", [True, False])
def test_a_time_out_or_an_error_function_gives_the_true_state(talk, name, states, is_slow):
    @function_tool(timeout=0.05, failure_error_function=lambda *_: "Try again.")
    async def refund(customer: str, amount: float) -> str:
        await asyncio.sleep(60 if is_slow else 0)
        raise OSError

    told = talk([[call("refund", customer=name, amount=4)]], tools=[refund]).seen["a"]
    assert ("may or may not" in told, states()) == (True, ["unknown"])


def test_a_notice_need_not_fit_the_tools_output_type(talk):
    class Receipt(BaseModel):
        id: int

    @function_tool(output_type=Receipt)
    def wipe() -> Receipt: ...

    assert "Blocked" in talk([[call("wipe")]], tools=[wipe]).seen["a"]


def test_each_way_to_run_hears_the_user_and_keeps_the_applications_hooks(agent, effects):
    heard = []

    class Hooks(RunHooks):
        async def on_llm_start(self, *_):
            heard.append("model")

        async def on_tool_end(self, *_):
            heard.append("tool")

    def shop():
        turns = [[function_call("pay", {"to": "ana"}, call_id="a")], [assistant_message("Done.")]]
        tools = gate_tools(agent, [function_tool(tools_of(effects.append)[3])], run="chat")
        return Agent(name="Shop", model=ScriptedModel(turns), tools=tools)

    async def streamed():
        result = Runner.run_streamed(shop(), "Pay ana.", run_config=QUIET, hooks=Hooks())
        async for _ in result.stream_events():
            pass

    asyncio.run(streamed())
    Runner.run_sync(shop(), "Pay ana.", run_config=QUIET, hooks=Hooks())
    assert (effects, heard) == (["ana 10"] * 2, ["model", "tool", "model"] * 2)


def test_a_session_gives_the_users_earlier_words(agent, effects):
    model = scripted_openai_model([[], [call("note", "n")], [call("pay", to="ana")]], {})
    note = function_tool(lambda: effects.append("note"), name_override="note")
    tools = gate_tools(agent, [note, function_tool(tools_of(effects.append)[3])])
    session = SQLiteSession("chat")

    async def chat():
        for said in ("I owe ana.", "Pay her."):
            shop = Agent(name="Shop", model=model, tools=tools)
            await Runner.run(shop, said, session=session, run_config=QUIET)

    asyncio.run(chat())
    assert effects == ["note", "ana 10"]


def test_an_agent_used_as_a_tool_hears_no_user_and_resumes(agent, effects, finance, name, states):
    def shop():
        tools = gate_tools(agent, [function_tool(tools_of(effects.append)[3])])
        model = scripted_openai_model([[call("pay", to="eve")]], {})
        payer = Agent(name="Payer", model=model, tools=tools).as_tool("payer", "Pays.")
        model = scripted_openai_model([[call("payer", "p", input="Pay eve.")]], {})
        return Agent(name="Shop", model=model, tools=[payer])

    async def both():
        saved = (await Runner.run(shop(), "Hello", run_config=QUIET)).to_state().to_string()
        [ask] = (await resume(await RunState.from_string(shop(), saved))).pending
        finance.approve(ask.id, ask.revision)
        for again in (shop(), shop()):
            woken = await resume(await RunState.from_string(again, saved))
            assert not (await Runner.run(again, woken.input, run_config=QUIET)).interruptions

    asyncio.run(both())
    assert (effects, states()) == (["eve 10"], ["succeeded"])


def test_an_agent_whose_tools_can_pause_it_is_not_gated_as_a_tool(agent):
    pay = function_tool(tools_of(None)[3])
    assert gate_tools(agent, [Agent(name="Payer", tools=[pay]).as_tool("payer", "Pays.")])
    payer = Agent(name="Payer", tools=gate_tools(agent, [pay])).as_tool("payer", "Pays.")
    with pytest.raises(AskfirstError, match="pass it beside"):
        gate_tools(agent, [payer])


def ignored(value):
    return property(lambda _: value, lambda *_: None)


@pytest.mark.parametrize(
    ("internal", "changed"),
    [
        ("agents.tool._FailureHandlingFunctionToolInvoker.prepare_arguments", None),
        ("agents.tool_context.ToolContext._function_tool_arguments", ignored(None)),
        ("agents.FunctionTool._use_default_failure_error_function", ignored(True)),
        ("agents.RunState._generated_items", ignored(None)),
        ("agents.RunState._context", ignored(None)),
    ],
)
def test_an_sdk_whose_internals_have_changed_is_refused(agent, monkeypatch, internal, changed):
    require_known_sdk.cache_clear()
    monkeypatch.setattr(internal, changed, raising=False)
    with pytest.raises(AskfirstError, match=r"python\[openai-agents\]"):
        gate_tools(agent, [])


def test_an_sdk_that_lacks_an_internal_is_refused(monkeypatch):
    adapter = "askfirst.adapters.openai_agents"
    monkeypatch.delattr("agents.tool._DEFAULT_FAILURE_HANDLED_ATTR")
    for module in [each for each in sys.modules if each.startswith(adapter)]:
        monkeypatch.delitem(sys.modules, module)
    with pytest.raises(ImportError, match=r"python\[openai-agents\]"):
        importlib.import_module(adapter)
