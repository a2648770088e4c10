"""Pydantic AI. A held call ends the run with `DeferredToolRequests`."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from pydantic_ai import ApprovalRequired, DeferredToolRequests, DeferredToolResults, RunContext
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import (
    BaseToolReturnPart,
    CompactionPart,
    ModelMessage,
    RetryPromptPart,
    ToolCallPart,
    ToolReturn,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition
from typing_extensions import Unpack

from ..arguments import judged_form, values_to_run
from ..client import Client
from ..errors import AskfirstError
from ..run import Handler
from ..values import Json, seconds, to_object
from .calls import FrameworkCall, GatedCalls, Notice, Options, Resumption, held, unavailable
from .history import Heard, Read, Said

Deps = TypeVar("Deps")


class Gate(AbstractCapability[Deps]):
    """Puts every tool of an agent behind the gate."""

    def __init__(self, client: Client, **options: Unpack[Options]) -> None:
        self._calls = GatedCalls(client, options)

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Deps],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, object],
        handler: Callable[[dict[str, object]], Awaitable[object]],
    ) -> object:
        tools = (ctx.tool_manager and ctx.tool_manager.tools) or {}

        def validate(stored: Mapping[str, object]) -> Mapping[str, object]:
            validator = tools[tool_def.name].args_validator
            values: Mapping[str, object] = validator.validate_python(
                stored, context=ctx.validation_context
            )
            return values

        def run(stored: Json) -> Awaitable[object]:
            return handler(dict(values_to_run(validate, stored)))

        try:
            sent = to_object(call.args_as_dict())
            proposed = FrameworkCall(
                tool_def.name,
                judged_form(args, sent),
                ctx,
                call.tool_call_id,
                sent,
                _history_of(ctx.messages, call.tool_call_id),
                is_nested=bool(ctx._enclosing_runs),
                conversation=ctx.conversation_id,
            )
        except AskfirstError as error:
            return unavailable(tool_def.name, error).fields
        calls = self._calls
        ending = await calls.run(calls.client.aio, proposed, Handler(run, True, _kept), calls.wait)
        if not isinstance(ending, Notice):
            return ending.result
        if ending.pending:
            raise ApprovalRequired(metadata={"askfirst": held(ending.pending)})
        return ending.fields


def _kept(result: object) -> object:
    return result.return_value if isinstance(result, ToolReturn) else result


def _history_of(messages: list[ModelMessage], id: str) -> list[Heard]:
    """Up to the message that made the call."""
    heard: list[Heard] = []
    before = None
    for message in messages:
        # A tool's extra content is filed as the user's, in the message that has its result.
        has_output = any(isinstance(part, BaseToolReturnPart) for part in message.parts)
        for part in message.parts:
            if isinstance(part, ToolCallPart) and part.tool_call_id == id:
                before = len(heard)
            elif isinstance(part, BaseToolReturnPart | RetryPromptPart):
                heard.append(Read(part.tool_name, part.tool_call_id))
            elif isinstance(part, CompactionPart):
                heard.append(Read())
            elif isinstance(part, UserPromptPart):
                items = [part.content] if isinstance(part.content, str) else part.content
                heard += (
                    Said(i) if isinstance(i, str) and not has_output else Read() for i in items
                )
    return [Read(), *heard] if before is None else heard[:before]


async def resume(
    client: Client, requests: DeferredToolRequests, wait: float | str = 0
) -> Resumption[DeferredToolResults]:
    """Its `input` is for `deferred_tool_results`. A call that is still held ends the run again."""
    deadline = time.monotonic() + seconds(wait)
    actions = {
        id: await client.aio.get(about["askfirst"]["id"], max(deadline - time.monotonic(), 0))
        for id, about in requests.metadata.items()
        if "askfirst" in about
    }
    pending = [action for action in actions.values() if action.state == "pending"]
    woken = DeferredToolResults(approvals=dict.fromkeys(actions, True))
    return Resumption(woken if len(pending) < len(actions) else None, pending)
