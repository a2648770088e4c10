"""The gate's interrupts, and the results that stand in for held calls once the chat goes on."""

import contextlib
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypedDict, TypeGuard

from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.types import Interrupt

from ...action import Action, Outcome
from ...api import Api
from ...errors import AskfirstError
from ...values import JsonObject
from ..calls import held, notice_of
from .messages import MadeCall, calls_in

WAKE = "askfirst"
"""The resume value. It proves nothing."""
WAITING = "Not run yet: this call was waiting for a person. Do not send it again."
LOST = (
    "The chat went on before this call's result was saved. "
    "It may have run, so check before you send it again."
)


class Pause(TypedDict):
    askfirst: list[JsonObject]
    """The calls of one task that wait for a person."""
    actions: dict[str, str]
    """The action of each gated call of the task, held or not, by the id of its result."""
    node: str


def is_pause(value: object) -> TypeGuard[Pause]:
    return isinstance(value, dict) and isinstance(value.get("askfirst"), list)


def pauses_in(interrupts: Iterable[Interrupt]) -> list[Pause]:
    return [each.value for each in interrupts if is_pause(each.value)]


@dataclass
class Task:
    """The calls in hand. A `ToolNode` of the user's own runs a whole turn as one task."""

    calls: dict[Future[Action | None], str] = field(default_factory=dict)

    async def pause(self, api: Api, node: str) -> Pause:
        """An interrupt ends the task at once, so it waits for the other calls and names them."""
        pause: Pause = {"askfirst": [], "actions": {}, "node": node}
        for end, slot in self.calls.copy().items():
            if action := await api.io.invoke(end.result, end.done()):
                pause["actions"][slot] = action.id
                pause["askfirst"] += [held(action)] if action.state == "pending" else []
        return pause


_tasks: dict[object, Task] = {}
_lock = threading.Lock()


@contextlib.contextmanager
def in_task(name: object, slot: str) -> Iterator[tuple[Task, Future[Action | None]]]:
    end: Future[Action | None] = Future()
    with _lock:
        task = _tasks.setdefault(name, Task())
        task.calls[end] = slot
    try:
        yield task, end
    finally:
        with _lock:
            if not end.done():
                end.set_result(None)
            if _tasks.get(name) is task and all(each.done() for each in task.calls):
                del _tasks[name]


def held_as(made: MadeCall) -> Mapping[str, str] | None:
    """The action and the node of a call whose result only stands in."""
    return made.result.response_metadata.get("askfirst") if made.result else None


def open_calls(messages: Sequence[BaseMessage]) -> list[MadeCall]:
    return [each for each in calls_in(messages) if not each.result or held_as(each)]


async def stand_ins(
    api: Api, messages: Sequence[BaseMessage], pauses: Sequence[Pause], saved: Sequence[ToolMessage]
) -> list[tuple[MadeCall, ToolMessage]]:
    """A result for each call of a held turn, since providers refuse a call that has none."""
    known = {slot: (id, each["node"]) for each in pauses for slot, id in each["actions"].items()}
    calls = open_calls(messages)
    turns = {each.at for each in calls if each.slot in known}
    found = []
    for made in calls:
        if made.at not in turns:
            continue
        name, id = made.call["name"], made.call["id"] or ""
        result = next((each for each in saved if each.tool_call_id == id), None)
        if not result and made.slot in known:
            result = await _so_far(api, made, *known[made.slot])
        result = result or made.result or ToolMessage(LOST, name=name, tool_call_id=id)
        found.append((made, result.model_copy(update={"id": made.slot})))
    return found


async def _so_far(api: Api, made: MadeCall, id: str, node: str) -> ToolMessage:
    text, is_open = WAITING, True
    # The user gets an answer even if the gate is down.
    with contextlib.suppress(AskfirstError):
        action = await api.get(id)
        text, is_open = str(notice_of(Outcome.of(action))), action.is_open
    mark = {"askfirst": {"action": id, "node": node}} if is_open else {}
    name, call = made.call["name"], made.call["id"]
    return ToolMessage(text, name=name, tool_call_id=call, response_metadata=mark)
