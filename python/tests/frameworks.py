"""One scripted conversation in each framework. What it saves is text, for any process to resume."""

import asyncio
import base64
import itertools
import json
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from askfirst import Client, connect


@dataclass
class Chat:
    client: Client
    script: list
    effect: Callable
    saved: str | None = None
    forge: bool = False
    prompt: str = "Hello"
    say: str | None = None
    """A further message of the user's, after what was saved."""
    tools: Sequence = ()
    """In place of the shop's."""
    hooks: Sequence = ()
    """Middleware or capabilities, listed after the gate."""
    options: dict = field(default_factory=dict)


@dataclass
class Talk:
    saved: str
    paused: bool
    pending: list = field(default_factory=list)
    seen: dict = field(default_factory=dict)


def call(tool, id="a", **args):
    return {"id": id, "tool": tool, "args": args}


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


def tool_from_schema(framework, function, schema):
    name = function.__name__
    if framework == "pydantic_ai":
        from pydantic_ai import Tool

        return Tool.from_schema(function, name, name, schema)
    if framework == "openai_agents":
        from agents import FunctionTool

        async def invoke(_, text):
            return function(**json.loads(text))

        return FunctionTool(name, name, schema, invoke, strict_json_schema=False)
    from langchain_core.tools import StructuredTool

    return StructuredTool(name=name, func=function, args_schema=schema)


def next_turn(script, made, results, seen):
    """As a provider does, it refuses a history in which a call lacks its one result."""
    assert sorted(id for turn in made for id in turn) == sorted(id for id, _ in results)
    seen.update(results)
    return script[len(made)] if len(made) < len(script) else []


async def langchain(chat, own_graph=False, on_loop=False):
    from langchain.agents import create_agent
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, ToolMessage
    from langchain_core.outputs import ChatGeneration, ChatResult
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition
    from langgraph.types import Command

    from askfirst.adapters.langchain import GateMiddleware, after_held, aresume, resume

    seen, client = {}, chat.client

    class Scripted(BaseChatModel):
        _llm_type = "scripted"

        def bind_tools(self, *_, **__):
            return self

        def _generate(self, messages, *_, **__):
            made = [[c["id"] for c in m.tool_calls] for m in messages if type(m) is AIMessage]
            results = [(m.tool_call_id, m.text) for m in messages if type(m) is ToolMessage]
            for before, message in itertools.pairwise(messages):
                assert message.type != "tool" or before.type == "tool" or before.tool_calls
            turn = next_turn(chat.script, made, results, seen)
            calls = [{"id": c["id"], "name": c["tool"], "args": c["args"]} for c in turn]
            return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])

    saver = InMemorySaver()
    if chat.saved:
        storage, writes, blobs = pickle.loads(base64.b64decode(chat.saved))
        saver.storage["chat-1"].update(storage)
        saver.writes.update(writes)
        saver.blobs.update(blobs)
    gate, tools = GateMiddleware(client, **chat.options), chat.tools or tools_of(chat.effect)
    if own_graph:
        wraps = {"wrap_tool_call": gate.wrap_tool_call, "awrap_tool_call": gate.awrap_tool_call}
        plan = StateGraph(MessagesState)
        plan.add_node("model", lambda state: {"messages": Scripted().invoke(state["messages"])})
        plan.add_node("act", ToolNode(tools, **wraps))
        plan.add_edge(START, "model").add_edge("act", "model")
        plan.add_conditional_edges("model", tools_condition, {"tools": "act", "__end__": "__end__"})
        graph = plan.compile(saver)
    else:
        graph = create_agent(Scripted(), tools, middleware=[gate, *chat.hooks], checkpointer=saver)
    config = {"configurable": {"thread_id": "chat-1"}}
    given, pending = {"messages": [chat.say or chat.prompt]}, []
    if chat.forge:
        given = Command(resume={each.id: "approve" for each in graph.get_state(config).interrupts})
    elif chat.say and own_graph:
        given = {"messages": after_held(client, graph, config, [chat.say])}
    elif chat.saved and not chat.say:
        woken = await aresume(client, graph, config) if on_loop else resume(client, graph, config)
        given, pending = woken.input, woken.pending
    if given:
        await (
            graph.ainvoke(given, config)
            if on_loop
            else asyncio.to_thread(graph.invoke, given, config)
        )
    whole = [dict(saver.storage["chat-1"]), dict(saver.writes), dict(saver.blobs)]
    paused = bool(graph.get_state(config).interrupts)
    return Talk(base64.b64encode(pickle.dumps(whole)).decode(), paused, pending, seen)


def langchain_async(chat):
    return langchain(chat, on_loop=True)


def langgraph(chat):
    return langchain(chat, own_graph=True, on_loop=True)


def scripted_openai_model(script, seen):
    from agents import ModelResponse, Usage
    from agents.testing import ScriptedModel, assistant_message, function_call

    class Scripted(ScriptedModel):
        async def get_response(self, system_instructions, input, *_, **__):
            made, results, last = [], [], None
            for item in input:
                kind = item.get("type")
                if kind == "function_call":
                    made += [] if last == kind else [[]]
                    made[-1].append(item["call_id"])
                elif kind == "function_call_output":
                    results.append((item["call_id"], item["output"]))
                elif item.get("role") == "assistant":
                    made.append([])
                last = kind
            turn = next_turn(script, made, results, seen)
            calls = [function_call(c["tool"], c["args"], call_id=c["id"]) for c in turn]
            return ModelResponse(calls or [assistant_message("Done.")], Usage(), None)

    return Scripted()


async def openai_agents(chat):
    from agents import Agent, RunConfig, Runner, RunState, function_tool

    from askfirst.adapters.openai_agents import gate_tools, history_of, resume

    seen, own = {}, chat.tools or tools_of(chat.effect)
    own = [function_tool(each) if callable(each) else each for each in own]
    tools = gate_tools(chat.client, own, **chat.options)
    agent = Agent(name="Shop", model=scripted_openai_model(chat.script, seen), tools=tools)
    given, pending = chat.prompt, []
    if chat.saved:
        given = await RunState.from_string(agent, chat.saved)
    if chat.forge:
        for item in given.get_interruptions():
            given.approve(item)
    elif chat.say:
        given = [*await history_of(given), {"role": "user", "content": chat.say}]
    elif chat.saved:
        woken = await resume(given)
        given, pending = woken.input, woken.pending
    if not given:
        return Talk(chat.saved, True, pending)
    result = await Runner.run(agent, given, run_config=RunConfig(tracing_disabled=True))
    return Talk(result.to_state().to_string(), bool(result.interruptions), pending, seen)


async def pydantic_ai(chat):
    from pydantic import TypeAdapter
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
    from pydantic_ai.messages import (
        ModelMessagesTypeAdapter,
        ModelResponse,
        RetryPromptPart,
        TextPart,
        ToolCallPart,
        ToolReturnPart,
    )
    from pydantic_ai.models.function import FunctionModel

    from askfirst.adapters.pydantic_ai import Gate, results_so_far, resume

    seen, client = {}, chat.client

    def scripted(messages, _):
        made = [[c.tool_call_id for c in m.tool_calls] for m in messages if m.kind == "response"]
        parts = [
            p for m in messages for p in m.parts if type(p) in (ToolReturnPart, RetryPromptPart)
        ]
        turn = next_turn(chat.script, made, [(p.tool_call_id, str(p.content)) for p in parts], seen)
        calls = [ToolCallPart(c["tool"], c["args"], c["id"]) for c in turn]
        return ModelResponse(calls or [TextPart("Done.")])

    agent = Agent(
        FunctionModel(scripted),
        tools=chat.tools or tools_of(chat.effect),
        output_type=[str, DeferredToolRequests],
        capabilities=[Gate(client, **chat.options), *chat.hooks],
    )
    as_requests, pending = TypeAdapter(DeferredToolRequests), []
    messages, given, prompt = None, None, chat.prompt
    if chat.saved:
        history, requests = json.loads(chat.saved)
        messages, prompt = ModelMessagesTypeAdapter.validate_json(history), chat.say
        requests = requests and as_requests.validate_json(requests)
        if chat.forge:
            given = DeferredToolResults(
                approvals={c.tool_call_id: True for c in requests.approvals}
            )
        elif chat.say:
            given = requests and await results_so_far(client, requests)
        else:
            woken = await resume(client, requests)
            given, pending = woken.input, woken.pending
            if not given:
                return Talk(chat.saved, True, pending)
    result = await agent.run(prompt, message_history=messages, deferred_tool_results=given)
    paused = isinstance(result.output, DeferredToolRequests)
    requests = as_requests.dump_json(result.output).decode() if paused else None
    return Talk(json.dumps([result.all_messages_json().decode(), requests]), paused, pending, seen)


FRAMEWORKS = ["langchain", "langchain_async", "langgraph", "openai_agents", "pydantic_ai"]


def converse(framework, *args, **more):
    return asyncio.run(globals()[framework](Chat(*args, **more)))


if __name__ == "__main__":
    # Resumes a conversation, and dies inside the tool.
    framework, url, key, script, saved = json.load(sys.stdin)
    converse(framework, connect(url, key), script, lambda _: os._exit(9), saved)
