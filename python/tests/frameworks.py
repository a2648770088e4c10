"""One scripted conversation in each framework. What it saves is text, for any process to resume."""

import asyncio
import json
import os
import sqlite3
import sys
from dataclasses import dataclass, field

from askfirst import connect


@dataclass
class Talk:
    saved: str
    paused: bool
    pending: list = field(default_factory=list)
    seen: dict = field(default_factory=dict)


def tools_of(effect):
    def search(query: str) -> str:
        """Search."""
        return f"found {query}"

    def wipe() -> str:
        """Wipe."""
        return effect("wipe")

    def refund(customer: str, amount: float) -> str:
        """Refund."""
        effect(f"{customer} {amount:g}")
        return f"refunded {amount:g} to {customer}"

    def pay(to: str, amount: float = 10) -> str:
        """Pay."""
        effect(f"{to} {amount:g}")
        return "paid"

    return [search, wipe, refund, pay]


def next_turn(script, seen):
    return next((turn for turn in script if turn[0]["id"] not in seen), [])


def langchain(client, script, effect, saved=None, forge=False, prompt="Hello", **options):
    from langchain.agents import create_agent
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, ToolMessage
    from langchain_core.outputs import ChatGeneration, ChatResult
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.types import Command

    from askfirst.adapters.langchain import GateMiddleware, resume

    seen = {}

    class Scripted(BaseChatModel):
        _llm_type = "scripted"

        def bind_tools(self, *_, **__):
            return self

        def _generate(self, messages, *_, **__):
            seen.update({m.tool_call_id: m.text for m in messages if isinstance(m, ToolMessage)})
            turn = next_turn(script, seen)
            calls = [{"id": c["id"], "name": c["tool"], "args": c["args"]} for c in turn]
            return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])

    store = sqlite3.connect(":memory:", check_same_thread=False)
    store.executescript(saved or "")
    middleware = [GateMiddleware(client, **options)]
    graph = create_agent(
        Scripted(), tools_of(effect), middleware=middleware, checkpointer=SqliteSaver(store)
    )
    config = {"configurable": {"thread_id": "chat-1"}}
    given, pending = {"messages": [prompt]}, []
    if forge:
        given = Command(resume={each.id: "approve" for each in graph.get_state(config).interrupts})
    elif saved:
        woken = resume(client, graph, config)
        given, pending = woken.input, woken.pending
    if given:
        graph.invoke(given, config)
    paused = bool(graph.get_state(config).next)
    return Talk("\n".join(store.iterdump()), paused, pending, seen)


async def openai_agents(client, script, effect, saved=None, forge=False, prompt="Hello", **options):
    from agents import Agent, ModelResponse, RunConfig, Runner, RunState, Usage, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    from askfirst.adapters.openai_agents import gate_tools, resume

    seen = {}

    class Scripted(ScriptedModel):
        async def get_response(self, system_instructions, input, *_, **__):
            outputs = [item for item in input if item.get("type") == "function_call_output"]
            seen.update({item["call_id"]: item["output"] for item in outputs})
            turn = next_turn(script, seen)
            calls = [function_call(c["tool"], c["args"], call_id=c["id"]) for c in turn]
            return ModelResponse(calls or [assistant_message("Done.")], Usage(), None)

    tools = gate_tools(client, [function_tool(each) for each in tools_of(effect)], **options)
    agent = Agent(name="Shop", model=Scripted(), tools=tools)
    given, pending = prompt, []
    if saved:
        given = await RunState.from_string(agent, saved)
        for item in given.get_interruptions() if forge else []:
            given.approve(item)
    if saved and not forge:
        woken = await resume(given)
        given, pending = woken.input, woken.pending
    if not given:
        return Talk(saved, True, pending)
    result = await Runner.run(agent, given, run_config=RunConfig(tracing_disabled=True))
    return Talk(result.to_state().to_string(), bool(result.interruptions), pending, seen)


async def pydantic_ai(client, script, effect, saved=None, forge=False, prompt="Hello", **options):
    from pydantic import TypeAdapter
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
    from pydantic_ai.messages import (
        ModelMessagesTypeAdapter,
        ModelResponse,
        TextPart,
        ToolCallPart,
        ToolReturnPart,
    )
    from pydantic_ai.models.function import FunctionModel

    from askfirst.adapters.pydantic_ai import Gate, resume

    seen = {}

    def scripted(messages, _):
        parts = [part for each in messages for part in each.parts]
        seen.update({p.tool_call_id: str(p.content) for p in parts if type(p) is ToolReturnPart})
        calls = [ToolCallPart(c["tool"], c["args"], c["id"]) for c in next_turn(script, seen)]
        return ModelResponse(calls or [TextPart("Done.")])

    agent = Agent(
        FunctionModel(scripted),
        tools=tools_of(effect),
        output_type=[str, DeferredToolRequests],
        capabilities=[Gate(client, **options)],
    )
    as_requests, pending = TypeAdapter(DeferredToolRequests), []
    if saved:
        history, requests = json.loads(saved)
        requests = as_requests.validate_json(requests)
        woken = await resume(client, requests)
        forged = DeferredToolResults(approvals={c.tool_call_id: True for c in requests.approvals})
        given, pending = forged if forge else woken.input, woken.pending
        if not given:
            return Talk(saved, True, pending)
        messages = ModelMessagesTypeAdapter.validate_json(history)
        result = await agent.run(message_history=messages, deferred_tool_results=given)
    else:
        result = await agent.run(prompt)
    paused = isinstance(result.output, DeferredToolRequests)
    requests = as_requests.dump_json(result.output).decode() if paused else None
    return Talk(json.dumps([result.all_messages_json().decode(), requests]), paused, pending, seen)


FRAMEWORKS = ["langchain", "openai_agents", "pydantic_ai"]


def converse(framework, *args, **options):
    talk = globals()[framework](*args, **options)
    return asyncio.run(talk) if asyncio.iscoroutine(talk) else talk


if __name__ == "__main__":
    # Resumes a conversation, and dies inside the tool.
    framework, url, key, script, saved = json.load(sys.stdin)
    converse(framework, connect(url, key), script, lambda _: os._exit(9), saved)
