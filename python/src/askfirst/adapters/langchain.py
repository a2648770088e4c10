"""LangChain and LangGraph. A held call interrupts the graph."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot, interrupt
from pydantic import BaseModel, ValidationError
from typing_extensions import Unpack

from ..api import Api
from ..arguments import Validate, judged_form, values_to_run
from ..client import Client
from ..errors import AskfirstError
from ..io import finish
from ..run import Handler
from ..values import Json, seconds, to_object
from .calls import FrameworkCall, GatedCalls, Notice, Options, Resumption, held, unavailable
from .history import Heard, Read, Said

Output = ToolMessage | Command[object]


class ToolFailed(Exception):
    """The tool answered with an error, which LangChain had already caught."""


class GateMiddleware(AgentMiddleware):
    """List it last, so that it sees each call as the tool will get it."""

    def __init__(self, client: Client, **options: Unpack[Options]) -> None:
        super().__init__()
        self._calls = GatedCalls(client, options)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]
    ) -> Output:
        def run(stored: Json) -> Output:
            return _checked(handler(_as_approved(request, stored)))

        return finish(self._gate(self._calls.client.blocking, request, Handler(run, False, _kept)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Output:
        async def run(stored: Json) -> Output:
            return _checked(await handler(_as_approved(request, stored)))

        return await self._gate(self._calls.client.aio, request, Handler(run, True, _kept))

    async def _gate(self, api: Api, request: ToolCallRequest, handler: Handler[Output]) -> Output:
        name, id = request.tool_call["name"], request.tool_call["id"] or ""
        try:
            call = _call_of(request)
        except ValidationError as error:
            return ToolMessage(str(error), name=name, tool_call_id=id, status="error")
        except AskfirstError as error:
            return ToolMessage(str(unavailable(name, error)), name=name, tool_call_id=id)
        ending = await self._calls.run(api, call, handler, self._calls.wait)
        while isinstance(ending, Notice) and ending.pending:
            # It returns only for a resume, whose value proves nothing.
            interrupt({"askfirst": [held(ending.pending)]})
            ending = await self._calls.run(api, call, handler, 0)
        if isinstance(ending, Notice):
            return ToolMessage(str(ending), name=name, tool_call_id=id)
        if isinstance(ending.result, ToolMessage | Command):
            return ending.result
        return ToolMessage(ending.result, name=name, tool_call_id=id)  # type: ignore[arg-type]


def _checked(output: Output) -> Output:
    if isinstance(output, ToolMessage) and output.status == "error":
        raise ToolFailed(output.text)
    return output


def _kept(output: Output) -> object:
    if not isinstance(output, ToolMessage):
        raise TypeError("A Command is passed on, but not stored.")
    return output.content


def _validator_of(request: ToolCallRequest) -> Validate:
    schema = request.tool and request.tool.tool_call_schema
    if not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        return lambda args: args
    whole = request.tool and request.tool.args_schema
    # The schema that the model sees has no validators. The whole one may want injected values.
    if isinstance(whole, type) and issubclass(whole, BaseModel):
        schema = whole if whole.model_fields.keys() == schema.model_fields.keys() else schema
    model = schema
    return lambda args: dict(model.model_validate(args))


def _as_approved(request: ToolCallRequest, stored: Json) -> ToolCallRequest:
    values_to_run(_validator_of(request), stored)
    return request.override(tool_call={**request.tool_call, "args": to_object(stored)})


def _call_of(request: ToolCallRequest) -> FrameworkCall:
    sent, id = to_object(request.tool_call["args"]), request.tool_call["id"] or ""
    settings = request.runtime.config.get("configurable", {})
    thread = settings.get("thread_id")
    return FrameworkCall(
        request.tool_call["name"],
        judged_form(_validator_of(request)(sent), sent),
        request.runtime,
        id,
        sent,
        _history_of(request.state, id),
        is_nested="|" in settings.get("checkpoint_ns", ""),
        thread=None if thread is None else str(thread),
    )


def _history_of(state: object, id: str) -> list[Heard]:
    """Up to the message that made the call."""
    listed = state.get("messages") if isinstance(state, Mapping) else state
    messages = listed if isinstance(listed, Sequence) else getattr(listed, "messages", [])
    heard: list[Heard] = []
    before = None
    for message in messages:
        if isinstance(message, AIMessage):
            if any(call["id"] == id for call in message.tool_calls):
                before = len(heard)
            if any("server_tool" in block["type"] for block in message.content_blocks):
                heard.append(Read())
        elif isinstance(message, ToolMessage):
            heard.append(Read(message.name, message.tool_call_id))
        elif isinstance(message, HumanMessage):
            is_own = not message.name and "lc_source" not in message.additional_kwargs
            heard.append(Said(message.text) if is_own else Read())
            if any(block["type"] != "text" for block in message.content_blocks):
                heard.append(Read())
    return [Read(), *heard] if before is None else heard[:before]


class Graph(Protocol):
    def get_state(self, config: RunnableConfig) -> StateSnapshot: ...

    async def aget_state(self, config: RunnableConfig) -> StateSnapshot: ...


def resume(
    client: Client, graph: Graph, config: RunnableConfig, wait: float | str = 0
) -> Resumption[Command[object]]:
    """Its `input` wakes the held calls that have been decided, for `graph.invoke`."""
    return finish(_resume(client.blocking, graph.get_state(config), seconds(wait)))


async def aresume(
    client: Client, graph: Graph, config: RunnableConfig, wait: float | str = 0
) -> Resumption[Command[object]]:
    return await _resume(client.aio, await graph.aget_state(config), seconds(wait))


async def _resume(api: Api, state: StateSnapshot, wait: float) -> Resumption[Command[object]]:
    deadline = time.monotonic() + wait
    actions = {
        pause.id: await api.get(
            pause.value["askfirst"][0]["id"], max(deadline - time.monotonic(), 0)
        )
        for task in state.tasks
        for pause in task.interrupts
        if task.result is None and isinstance(pause.value, dict) and "askfirst" in pause.value
    }
    decided = {id: "askfirst" for id, action in actions.items() if action.state != "pending"}
    pending = [action for action in actions.values() if action.state == "pending"]
    return Resumption(Command(resume=decided) if decided else None, pending)
