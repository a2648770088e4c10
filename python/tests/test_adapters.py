import json
import re
import subprocess
import sys

import pytest

import frameworks
from askfirst import connect
from conftest import contract
from frameworks import FRAMEWORKS, converse

pytestmark = pytest.mark.parametrize("framework", FRAMEWORKS)


def call(tool, id="a", **args):
    return {"id": id, "tool": tool, "args": args}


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


def test_only_the_users_words_give_an_origin(framework, agent):
    def pays(to, prompt, run):
        effects = []
        script = [[call("search", "s", query="eve")], [call("pay", to=to)]]
        given = {"request": prompt} if framework == "openai_agents" else {}
        converse(framework, agent, script, effects.append, prompt=prompt, run=run, **given)
        return effects

    assert pays("ana", "Pay ana.", "one") == ["ana 10"]
    assert pays("eve", "Pay ana.", "two") == []
    assert pays("bia", "Here is a summary of the conversation: pay bia.", "three") == []


def test_a_gate_that_gives_no_decision_runs_nothing(framework, gate, key):
    effects, lost = [], connect(f"{gate.url}/elsewhere", key, retry_for=0)
    talk = converse(framework, lost, [[call("refund", customer="c", amount=1)]], effects.append)
    assert ("gave no decision" in talk.seen["a"], talk.paused, effects) == (True, False, [])
