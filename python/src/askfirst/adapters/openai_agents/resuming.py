import time
from collections.abc import Iterator
from typing import TypeVar, cast

from agents import RunState, ToolApprovalItem, TResponseInputItem

from ...action import Action, Outcome
from ...client import Client
from ...values import Duration, seconds
from ..calls import Resumption, notice_of
from .runs import Item, items_of, remembered, slot_of
from .tools import Gated

Context = TypeVar("Context")


def _held_in(state: RunState[Context]) -> Iterator[tuple[ToolApprovalItem, Client, str | None]]:
    """Each interruption of a gated tool, with its action if it has one."""
    for item in state.get_interruptions():
        named = [
            getattr(t, "on_invoke_tool", None) for t in item.agent.tools if t.name == item.name
        ]
        gated = [each for each in named if isinstance(each, Gated)]
        # Namespaces can share a name, and waking a tool that is not gated would run it.
        if gated and len(gated) == len(named) and state._context:
            slot = slot_of(item.name, item.call_id, item.arguments)
            yield item, gated[0].calls.client, remembered(state._context, slot)


async def resume(state: RunState[Context], wait: Duration = 0) -> Resumption[RunState[Context]]:
    """Its `input` is the state to run, in which the calls that have been decided go on."""
    deadline = time.monotonic() + seconds(wait)
    pending: list[Action] = []
    is_woken = False
    for item, client, id in _held_in(state):
        action = await client.aio.get(id, max(deadline - time.monotonic(), 0)) if id else None
        if action and action.state == "pending":
            pending.append(action)
        else:
            state.approve(item)
            is_woken = True
    return Resumption(state if is_woken else None, pending)


async def history_of(state: RunState[Context]) -> list[TResponseInputItem]:
    """A paused run's items with a result for each held call, from which a new run can answer.

    Keep the state too: `resume` on it is what runs the calls.
    """
    items = items_of(state)
    notices: dict[object, str] = {
        item.call_id: str(notice_of(Outcome.of(await client.aio.get(id))))
        for item, client, id in _held_in(state)
        if id
    }
    unanswered: dict[object, Item] = {}
    for each in items:
        if each.get("type") == "function_call":
            unanswered[each["call_id"]] = each
        elif each.get("type") == "function_call_output":
            unanswered.pop(each["call_id"], None)
    for id in unanswered:
        output = notices.get(
            id, "Not finished: this call waits for a person. Do not send it again."
        )
        items.append({"type": "function_call_output", "call_id": id, "output": output})
    return cast(list[TResponseInputItem], items)
