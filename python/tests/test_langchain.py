from typing import Annotated

import pytest
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, InjectedToolCallId, StructuredTool, Tool, tool
from langgraph.types import Command
from pydantic import BaseModel, field_validator

from frameworks import call

pytestmark = pytest.mark.parametrize("framework", ["langchain", "langchain_async", "langgraph"])


@pytest.mark.parametrize("is_later_decided", [False, True])
def test_a_call_that_the_chat_has_passed_runs_while_a_later_one_is_held(
    talk, effects, name, finance, held, states, is_later_decided
):
    later = [call("refund", "b", customer="c_2", amount=900), call("search", "s", query="q")]
    script = [[call("refund", customer=name, amount=400)], later]
    chat = talk(script, talk(script), say="And the other order?")
    finance.approve(*held(name))
    if not is_later_decided:
        chat = talk(script, chat)
        assert (effects, len(chat.pending)) == ([f"{name} 400"], 1)
    finance.approve(*held("c_2"))
    chat = talk(script, chat)
    assert [chat.seen[id][:12] for id in "ab"] == ["refunded 400", "refunded 900"]
    assert sorted(effects) == [f"{name} 400", "c_2 900"]
    assert (talk(script, chat).seen, states()) == ({}, ["succeeded"] * 3)


def test_an_edited_tool_keeps_its_injected_values_and_its_command(talk, name, finance, held):
    @tool
    def refund(customer: str, amount: float, runtime: ToolRuntime) -> Command:
        """Refund."""
        result = ToolMessage(f"refunded {amount:g}", tool_call_id=runtime.tool_call_id)
        return Command(update={"messages": [result]})

    script = [[call("refund", customer=name, amount=400)]]
    first = talk(script, tools=[refund])
    finance.edit(*held(), {"customer": name, "amount": 40})
    told = talk(script, first, tools=[refund]).seen["a"]
    assert "A reviewer changed" in told
    assert "refunded 40" in told


def test_the_validators_of_a_schema_with_injected_values_are_judged(talk, effects, name, agent):
    class Refund(BaseModel):
        customer: str
        amount: float
        id: Annotated[str, InjectedToolCallId]

        @field_validator("amount")
        @classmethod
        def in_cents(cls, amount):
            return amount * 1000

    refund = tool("refund", args_schema=Refund, description="Refund.")(effects.append)
    assert talk([[call("refund", customer=name, amount=4)]], tools=[refund]).paused
    assert [each.args["amount"] for each in agent.actions(agent=name)] == [4000]


def test_each_kind_of_tool_runs(talk):
    async def search(query: str) -> str:
        return query

    schema = {"type": "object", "properties": {"query": {"type": "string"}}}
    kinds = [
        Tool("search", lambda text: text, "Search."),
        StructuredTool(name="search", func=lambda query: query, args_schema=schema),
        StructuredTool.from_function(lambda query: query, search, "search", "Search."),
    ]
    for kind in kinds:
        assert talk([[call("search", query="q")]], tools=[kind]).seen == {"a": "q"}


def test_the_defaults_of_a_tool_class_with_no_schema_are_judged(talk, name, finance, held):
    class Remove(BaseTool):
        name: str = "remove"
        description: str = "Remove."

        def _run(self, customer: str, amount: float, permanent: bool = True, run_manager=None):
            return f"permanent: {permanent}"

    script = [[call("remove", customer=name, amount=1)]]
    first = talk(script, tools=[Remove()])
    assert finance.approve(*held()).args["permanent"] is True
    assert talk(script, first, tools=[Remove()]).seen == {"a": "permanent: True"}
