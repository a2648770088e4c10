"""Reads a thread's held calls from its checkpoint, in any process, and wakes the decided ones."""

import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Protocol, TypeVar

from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.constants import END
from langgraph.types import Command, Send, StateSnapshot

from ...action import Action
from ...api import Api
from ...client import Client
from ...io import finish
from ...values import Duration, seconds
from ..calls import Resumption
from ..history import NOTE
from .messages import messages_in, results_in
from .pauses import WAKE, Pause, held_as, is_pause, open_calls, stand_ins

Message = TypeVar("Message")


class Graph(Protocol):
    def get_state(self, config: RunnableConfig) -> StateSnapshot: ...

    async def aget_state(self, config: RunnableConfig) -> StateSnapshot: ...

    def update_state(
        self, config: RunnableConfig, values: object, as_node: str | None = None
    ) -> RunnableConfig: ...

    async def aupdate_state(
        self, config: RunnableConfig, values: object, as_node: str | None = None
    ) -> RunnableConfig: ...


def resume(
    client: Client, graph: Graph, config: RunnableConfig, wait: Duration = 0
) -> Resumption[Command[object]]:
    """Its `input`, for `graph.invoke`, wakes the decided calls, also if the chat has gone on."""
    state = graph.get_state(config)
    return finish(_resume(client.blocking, state, partial(graph.update_state, config), wait))


async def aresume(
    client: Client, graph: Graph, config: RunnableConfig, wait: Duration = 0
) -> Resumption[Command[object]]:
    state = await graph.aget_state(config)
    return await _resume(client.aio, state, partial(graph.aupdate_state, config), wait)


def after_held(
    client: Client, graph: Graph, config: RunnableConfig, messages: Sequence[Message]
) -> list[ToolMessage | Message]:
    """New messages for a graph of your own, after a result for each call that it has on hold."""
    return [*finish(_results_of_step(client.blocking, graph.get_state(config))), *messages]


async def aafter_held(
    client: Client, graph: Graph, config: RunnableConfig, messages: Sequence[Message]
) -> list[ToolMessage | Message]:
    return [*await _results_of_step(client.aio, await graph.aget_state(config)), *messages]


def _pauses_of(state: StateSnapshot) -> dict[str, Pause]:
    raised = (each for task in state.tasks if not task.result for each in task.interrupts)
    return {each.id: each.value for each in raised if is_pause(each.value)}


async def _results_of_step(api: Api, state: StateSnapshot) -> list[ToolMessage]:
    """The snapshot shows the results of the step's ended tasks, which new input would drop."""
    saved = results_in([task.result for task in state.tasks])
    pauses = list(_pauses_of(state).values())
    found = await stand_ins(api, messages_in(state.values), pauses, saved)
    return [*saved, *(result for _, result in found)] if pauses else []


async def _resume(
    api: Api,
    state: StateSnapshot,
    update: Callable[[object, str], object | Awaitable[object]],
    wait: Duration,
) -> Resumption[Command[object]]:
    deadline = time.monotonic() + seconds(wait)
    pending: dict[str, Action] = {}

    async def is_decided(id: str) -> bool:
        action = await api.get(id, max(deadline - time.monotonic(), 0))
        if action.state == "pending":
            pending[id] = action
        return action.state != "pending"

    pauses, messages = _pauses_of(state), messages_in(state.values)
    woken = {
        id: WAKE
        for id, pause in pauses.items()
        for each in pause["askfirst"]
        if await is_decided(str(each["id"]))
    }
    taken = {slot for pause in pauses.values() for slot in pause["actions"]}
    ids = {message.id for message in messages}
    passed = [
        (made, mark)
        for made in open_calls(messages)
        if (mark := held_as(made))
        and made.slot not in taken
        and _note_id(mark["action"]) not in ids
        and await is_decided(mark["action"])
    ]
    unfinished = [task for task in state.tasks if not task.result]
    # A step that is not the gate's own has to end first.
    if not passed or len(unfinished) != len(pauses) or (state.tasks and not pauses):
        return Resumption(Command(resume=woken) if woken else None, list(pending.values()))
    if pauses:
        # A `goto` would replace the open step's tasks, so the chat passes its calls too.
        results = {"messages": await _results_of_step(api, state)}
        node = next(iter(pauses.values()))["node"]
        await api.io.invoke(lambda: update(results, node), True)
        await api.io.invoke(lambda: update(None, END), True)
        marks = {each.id: each.response_metadata.get("askfirst") for each in results["messages"]}
        for made in open_calls(messages):
            if (
                (mark := marks.get(made.slot))
                and made.slot in taken
                and mark["action"] not in pending
            ):
                passed.append((made, mark))

    sends, notes = [], []
    for made, mark in passed:
        # The node gets the messages that it had then, so it finds the same action.
        then = {**state.values, "messages": messages[: made.at + 1]}
        task = {"__type": "tool_call_with_context", "tool_call": made.call, "state": then}
        sends.append(Send(mark["node"], task))
        text = f"The wait for approval is over ({made.call['name']})."
        text = f"{NOTE} {text} The outcome is in that call's tool result. Tell the user."
        notes.append(HumanMessage(text, id=_note_id(mark["action"])))
    return Resumption(Command(update={"messages": notes}, goto=sends), list(pending.values()))


def _note_id(action: str) -> str:
    return f"askfirst:{action}:ended"
