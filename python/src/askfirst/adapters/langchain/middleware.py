from collections.abc import Awaitable, Callable, Iterable

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import BaseMessage, RemoveMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.config import get_config
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import interrupt
from typing_extensions import Unpack

from ...api import Api
from ...arguments import Arguments, refusal_of
from ...client import Client
from ...errors import AskfirstError
from ...io import finish
from ...values import Json, to_object
from ..calls import FrameworkCall, GatedCalls, Notice, Options, unavailable
from ..passage import Passage
from .messages import LANGCHAIN, Output, history_of, made_call, messages_in, output_for, results_in
from .overrides import tool_to_hand_on
from .pauses import WAKE, in_task, open_calls, pauses_in, stand_ins
from .tools import Way, validator_of, watch_tools

RECENT_CHECKPOINTS = 5
"""The interrupted step is the last before the new input, which adds a checkpoint or two."""

HandOn = Callable[[ToolCallRequest], Output | Awaitable[Output]]
Update = dict[str, object] | None


class GateMiddleware(AgentMiddleware):
    """Puts every tool of an agent behind the gate, wherever it is listed."""

    def __init__(self, client: Client, **options: Unpack[Options]) -> None:
        super().__init__()
        self._calls = GatedCalls(client, options)
        watch_tools()

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]
    ) -> Output:
        return finish(self._gate(self._calls.client.blocking, request, handler))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Output:
        return await self._gate(self._calls.client.aio, request, handler)

    def before_agent(self, state: object, runtime: object) -> Update:
        saver, thread = _checkpoints_of(state)
        recent = list(saver.list(thread, limit=RECENT_CHECKPOINTS)) if saver else []
        return finish(_with_stand_ins(self._calls.client.blocking, messages_in(state), recent))

    async def abefore_agent(self, state: object, runtime: object) -> Update:
        saver, thread = _checkpoints_of(state)
        recent = [c async for c in saver.alist(thread, limit=RECENT_CHECKPOINTS)] if saver else []
        return await _with_stand_ins(self._calls.client.aio, messages_in(state), recent)

    async def _gate(self, api: Api, request: ToolCallRequest, handler: HandOn) -> Output:
        name, id = request.tool_call["name"], request.tool_call["id"] or ""
        config = request.runtime.config
        settings = config.get("configurable", {})
        thread, namespace = settings.get("thread_id"), settings.get("checkpoint_ns", "")
        if pad := settings.get("__pregel_scratchpad"):
            # A tool's own interrupt would take the gate's wake-up for its answer.
            pad.resume[:] = [value for value in pad.resume if value != WAKE]
        try:
            arguments = Arguments(validator_of(request.tool, id), request.tool_call["args"])
        except ValueError as error:
            return ToolMessage(refusal_of(error), name=name, tool_call_id=id, status="error")
        except AskfirstError as error:
            return output_for(name, id, unavailable(name, error))
        messages = messages_in(request.state)
        made = made_call(messages, id)
        call = FrameworkCall(
            *(name, arguments.judged, request.runtime, id, arguments.sent),
            history_of(messages, made),
            is_nested="|" in namespace,
            thread=None if thread is None else str(thread),
        )
        way = Way(
            self._calls.client, Passage(self._calls, call, LANGCHAIN), request.tool, arguments
        )

        async def through_later(stored: Json) -> Output:
            way.handed = arguments.input_for(stored)
            args = to_object(way.handed)
            onward = request.override(tool_call={**request.tool_call, "args": args})
            if way.tool:
                onward = onward.override(tool=tool_to_hand_on(way, way.tool))
            with way.marked(config):
                return await api.io.invoke(lambda: handler(onward), True)

        with in_task((thread, namespace), made.slot if made else id) as (task, end):
            ending = await way.passage.settle(api, through_later)
            end.set_result(ending.outcome if isinstance(ending, Notice) else ending)
            if isinstance(ending, Notice) and ending.pending:
                pause = await task.pause(api, config.get("metadata", {}).get("langgraph_node", ""))
                # It returns only for a resume value, which proves nothing.
                while True:
                    interrupt(pause)
        output = output_for(name, id, ending)
        for result in results_in(output):
            if made and messages[made.at].id and result.tool_call_id == id:
                result.id = made.slot
        return output


def _checkpoints_of(state: object) -> tuple[BaseCheckpointSaver[str] | None, RunnableConfig]:
    """No saver, unless a call lacks its outcome."""
    if not open_calls(messages_in(state)):
        return None, {}
    settings = get_config()["configurable"]
    graph = settings.get("checkpoint_ns", "").rpartition("|")[0]
    thread = {"thread_id": settings.get("thread_id"), "checkpoint_ns": graph}
    return settings.get("__pregel_checkpointer"), {"configurable": thread}


async def _with_stand_ins(
    api: Api, messages: list[BaseMessage], recent: Iterable[CheckpointTuple]
) -> Update:
    """New input drops a thread's interrupts, but the checkpoint that had them is still there."""
    for checkpoint in recent:
        writes = checkpoint.pending_writes or []
        ended = {task for task, channel, _ in writes if channel == "messages"}
        raised = (v for task, name, v in writes if name == "__interrupt__" and task not in ended)
        if pauses := pauses_in(each for listed in raised for each in listed):
            saved = results_in([value for _, channel, value in writes if channel == "messages"])
            found = await stand_ins(api, messages, pauses, saved)
            whole: list[BaseMessage] = [RemoveMessage(REMOVE_ALL_MESSAGES)]
            slots = {made.slot for made, _ in found}
            for at, message in enumerate(messages):
                whole += [] if message.id in slots else [message]
                whole += [result for made, result in found if made.at == at]
            return {"messages": whole} if found else None
    return None
