import json
import re
import subprocess
import sys
import uuid
from typing import Annotated, Any

import pytest
from pydantic import AfterValidator, BaseModel, Field

import frameworks
from askfirst import connect, current_call
from conftest import contract
from frameworks import FRAMEWORKS, call, converse

pytestmark = pytest.mark.parametrize("framework", FRAMEWORKS)


@pytest.mark.parametrize("case", contract("adapters"), ids=lambda case: case["name"])
def test_the_contract(framework, case, agent, name, finance, held):
    case = json.loads(json.dumps(case).replace("c_", f"c_{name}_"))
    effects, talks = [], []
    for step in case["steps"]:
        if step["do"] != "talk":
            more = {name: step[name] for name in ("args", "reason") if name in step}
            getattr(finance, step["do"])(*held(step["customer"]), **more)
            continue

        def effect(line, step=step):
            if "throws" in step:
                raise RuntimeError(step["throws"])
            effects.append(line)

        saved = talks[step["resumes"]].saved if "resumes" in step else None
        talk = converse(framework, agent, case["script"], effect, saved, step.get("forge"))
        talks.append(talk)
        assert talk.paused == step.get("paused", talk.paused)
        assert effects == step.get("effects", effects)
        if "pending" in step:
            assert [each.args["customer"] for each in talk.pending] == step["pending"]
        if "unseen" in step:
            assert not re.search(step["unseen"], str(talk.seen), re.IGNORECASE)
        if "seen" in step:
            assert talk.seen.keys() == step["seen"].keys()
            assert [w for id in talk.seen for w in step["seen"][id] if w not in talk.seen[id]] == []
    assert effects == case["effects"]
    if "states" in case:
        assert [each.state for each in agent.actions(agent=name)] == case["states"]


def test_a_process_killed_mid_call_leaves_unknown(framework, gate, key, agent, finance, held):
    script, effects = [[call("refund", customer="c_88", amount=400)]], []
    saved = converse(framework, agent, script, effects.append).saved
    approved = finance.approve(*held())
    job = json.dumps([framework, gate.url, key, script, saved])
    assert (
        subprocess.run([sys.executable, frameworks.__file__], input=job, text=True).returncode == 9
    )
    told = converse(framework, agent, script, effects.append, saved).seen["a"]
    assert "may or may not have taken effect" in told
    assert (agent.get(approved.id).state, effects) == ("unknown", [])


@pytest.mark.parametrize("has_run", [True, False])
def test_only_the_users_words_give_an_origin(talk, effects, has_run):
    def pays(to, prompt):
        effects.clear()
        script = [[call("search", "s", query="eve")], [call("pay", to=to)]]
        talk(script, prompt=prompt, options={"run": str(uuid.uuid4())} if has_run else {})
        return effects

    assert pays("ana", "Pay ana.") == ["ana 10"]
    assert pays("eve", "Pay ana.") == []
    assert pays("bia", "Here is a summary of the conversation: pay bia.") == []


def test_a_result_vouches_for_a_later_call_also_after_a_pause(talk, effects, name, finance, held):
    def payees() -> list[str]:
        """Payees."""
        return ["bia"]

    tools = [payees, *frameworks.tools_of(effects.append)]
    script = [[call("payees", "p")], [call("refund", customer=name, amount=400)]]
    script += [[call("pay", "b", to="bia"), call("pay", "c", to="ana")]]
    first = talk(script, tools=tools, prompt="Pay ana.")
    finance.approve(*held())
    assert not talk(script, first, tools=tools).paused
    assert sorted(effects) == ["ana 10", "bia 10", f"{name} 400"]


def test_a_notice_is_not_taken_for_the_output_of_a_tool(talk, agent, name):
    talk([[call("wipe", "w")], [call("note", "n")]], tools=[frameworks.tools_of(None)[1], note])
    assert [each.state for each in agent.actions(agent=name)] == ["blocked", "succeeded"]


def note() -> str:
    """Note."""
    return "noted"


def test_a_default_is_judged(talk, effects, name, states):
    def remove(customer: str, amount: float, permanent: bool = True) -> str:
        """Remove."""
        return effects.append(permanent)

    assert talk([[call("remove", customer=name, amount=1)]], tools=[remove]).paused
    assert (effects, states()) == ([], ["pending"])


@pytest.mark.parametrize("edit", [None, 250])
def test_what_a_validator_makes_is_judged_and_runs(talk, effects, name, agent, finance, held, edit):
    def refund(customer: str, amount: Annotated[float, AfterValidator(lambda n: n * 100)]) -> str:
        """Refund."""
        return str(effects.append(amount))

    script = [[call("refund", customer=name, amount=4)]]
    first = talk(script, tools=[refund])
    assert (effects, agent.get(held()[0]).args["amount"]) == ([], 400)
    if edit:
        finance.edit(*held(), {"customer": name, "amount": edit})
    else:
        finance.approve(*held())
    talk(script, first, tools=[refund])
    assert effects == [edit or 400]


@pytest.mark.parametrize(("sent", "edit"), [({"email": None}, {}), ({}, {"email": None})])
def test_an_edit_that_only_removes_or_adds_a_null_is_what_runs(
    talk, effects, name, agent, finance, gate, sent, edit
):
    def file(report: Any) -> str:
        """File."""
        return str(effects.append(report))

    script = [[call("file", report=sent)]]
    first = talk(script, tools=[file])
    [ask] = agent.actions(agent=name)
    edited = finance.edit(ask.id, ask.revision, {"report": edit})
    if edited.state == "pending":
        gate.reviewer(["finance"], "second@example.com").approve(edited.id, edited.revision)
    talk(script, first, tools=[file])
    assert effects == [edit]


def test_a_parameter_may_be_named_keys_or_default_to_none(talk, states):
    def search(keys: list[str], limit: int | None = None) -> str:
        """Search."""
        return keys[0]

    assert talk([[call("search", keys=["k"])]], tools=[search]).seen == {"a": "k"}
    assert states() == ["succeeded"]


def test_the_defaults_of_a_json_schema_are_judged(framework, talk, effects):
    def search(**args):
        return str(effects.append((args, current_call().action.args)))

    def having(name):
        return {"type": "object", "properties": {name: {"default": 1}}}

    fields = {
        "scope": {"type": "string", "default": "all"},
        "optional": {"anyOf": [having("a"), {"type": "null"}]},
        "union": {"anyOf": [having("a"), having("b")]},
        "free": True,
    }
    tool = frameworks.tool_from_schema(framework, search, {"type": "object", "properties": fields})
    talk([[call("search", optional={}, union={"a": 2})]], tools=[tool])
    whole = {"scope": "all", "optional": {"a": 1}, "union": {"a": 2}}
    assert effects == [(whole, whole)]


class Report(BaseModel):
    text: str


class Note(BaseModel):
    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    hidden: int = Field(exclude=True)


def test_the_function_gets_the_fresh_default_that_was_judged(talk, effects, agent, name):
    def search(query: str, note: Note) -> str:
        """Search."""
        return str(effects.append((note.id, current_call().action.args["note"])))

    talk([[call("search", query="q", note={"hidden": 7})]], tools=[search])
    [(id, judged)] = effects
    assert judged == {"id": id, "hidden": 7}


def test_an_edit_reaches_a_tool_that_takes_one_model(
    framework, talk, effects, name, agent, finance, gate
):
    def file(report: Report) -> str:
        """File."""
        return str(effects.append(report))

    args = {"text": "long"} if framework == "pydantic_ai" else {"report": {"text": "long"}}
    script = [[call("file", **args)]]
    first = talk(script, tools=[file])
    [ask] = agent.actions(agent=name)
    edited = finance.edit(ask.id, ask.revision, {"report": {"text": "short"}})
    gate.reviewer(["finance"], "second@example.com").approve(edited.id, edited.revision)
    talk(script, first, tools=[file])
    assert effects == [Report(text="short")]


def test_arguments_that_the_tool_refuses_are_put_to_nobody(talk, name, states):
    def refund(
        customer: str, amount: Annotated[float, AfterValidator(lambda n: float("x"))]
    ) -> str:
        """Refund."""

    told = talk([[call("refund", customer=name, amount=400)]], tools=[refund]).seen["a"]
    assert ("amount" in told, states()) == (True, [])


def test_a_call_that_repeats_an_id_in_a_later_turn_is_new(framework, talk, effects, name):
    again = [call("refund", "call_0", customer=name, amount=20)]
    script = [again, [], again]
    first = talk(script)
    # This SDK drops a repeated id from its input, so there the later turn is a run of its own.
    talk(script) if framework == "openai_agents" else talk(script, first, say="Once more.")
    assert effects == [f"{name} 20"] * 2


@pytest.mark.parametrize(("verb", "told"), [("approve", "refunded 400"), ("reject", "Rejected")])
def test_the_chat_goes_on_while_a_call_is_held(
    framework, talk, effects, name, finance, held, states, verb, told
):
    small = call("refund", "b", customer=f"{name} b", amount=40)
    script = [[call("refund", customer=name, amount=400), small]]
    paused = chat = talk(script)
    for say in ("Any news?", "And now?"):
        chat = talk(script, chat, say=say)
        assert not chat.paused
        assert "Not run yet" in chat.seen["a"]
        assert "refunded 40 " in chat.seen["b"]
    # A thread has one line of checkpoints. Elsewhere, the paused run is kept beside the chat.
    kept = chat if framework.startswith("lang") else paused
    waiting = talk(script, kept)
    assert (waiting.seen, len(waiting.pending)) == ({}, 1)
    getattr(finance, verb)(*held())
    for _ in range(2):
        end = talk(script, kept)
        assert told in end.seen["a"]
    assert effects == [f"{name} b 40", *[f"{name} 400"] * (verb == "approve")]
    assert len(states()) == 2


def test_an_option_that_fails_runs_nothing_and_shows_the_model_no_secret(talk, effects):
    async def facts(_):
        raise OSError("sk_live_1")

    told = talk([[call("refund", customer="c", amount=1)]], options={"facts": facts}).seen["a"]
    assert ("facts option failed" in told, "sk_live_1" in told, effects) == (True, False, [])


def test_a_gate_that_gives_no_decision_runs_nothing(framework, gate, key):
    effects, lost = [], connect(f"{gate.url}/elsewhere", key, retry_for=0)
    talk = converse(framework, lost, [[call("refund", customer="c", amount=1)]], effects.append)
    assert ("gave no decision" in talk.seen["a"], talk.paused, effects) == (True, False, [])
