"""Pydantic AI. A held call ends the run with `DeferredToolRequests`."""

import inspect
import time
import uuid
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from pydantic_ai import (
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    RunContext,
)
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import SkipToolExecution, ToolFailed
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
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
from typing_extensions import Unpack

from ..action import Action, Outcome
from ..arguments import Arguments, Values, is_same
from ..client import Client
from ..errors import AskfirstError, NoEffectError
from ..values import Duration, Json, seconds, to_object
from .calls import (
    FrameworkCall,
    GatedCalls,
    Notice,
    Options,
    Resumption,
    held,
    notice_of,
    unavailable,
)
from .defaults import with_defaults
from .history import Heard, Read, Said
from .passage import Framework, Passage

Deps = TypeVar("Deps")

PYDANTIC_AI: Framework[object] = Framework(
    (ApprovalRequired, CallDeferred),
    lambda result: result.return_value if isinstance(result, ToolReturn) else result,
)


class _Passage(Passage[object]):
    handed: Json = None
    """The values that the later hooks were given under the grant."""
    is_past_hooks = False
    """Every `before_tool_execute` has let the call through."""


_passages: ContextVar[Mapping[GatedCalls, _Passage]] = ContextVar("askfirst passages")


class Gate(AbstractCapability[Deps]):
    """Puts every tool of an agent behind the gate."""

    def __init__(self, client: Client, **options: Unpack[Options]) -> None:
        self._calls = GatedCalls(client, options)

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost", wrapped_by=[AbstractCapability])

    def get_wrapper_toolset(self, toolset: AbstractToolset[Deps]) -> AbstractToolset[Deps]:
        return _AtTheTool(toolset, self._calls)

    async def before_tool_execute(
        self,
        ctx: RunContext[Deps],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, object],
    ) -> dict[str, object]:
        if passage := _passages.get({}).get(self._calls):
            passage.is_past_hooks = True
        return args

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Deps],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, object],
        handler: Callable[[dict[str, object]], Awaitable[object]],
    ) -> object:
        tool = ((ctx.tool_manager and ctx.tool_manager.tools) or {})[tool_def.name]
        try:
            arguments = _arguments_of(ctx, tool, call.args_as_dict(), args)
        except AskfirstError as error:
            return _output_for(unavailable(tool_def.name, error))
        proposed = _call_of(ctx, tool_def.name, call.tool_call_id, arguments)
        passage = _Passage(self._calls, proposed, PYDANTIC_AI)

        async def hand_on(stored: Json) -> object:
            values = await _vetted(ctx, tool, arguments, stored)
            if passage.granted is not None:
                passage.handed = to_object(values)
            token = _passages.set({**_passages.get({}), self._calls: passage})
            try:
                return await handler(values)
            except SkipToolExecution as skipped:
                return skipped.result
            except (ModelRetry, ToolFailed) as refusal:
                if passage.is_past_hooks:
                    raise
                raise NoEffectError(str(refusal)) from refusal
            finally:
                _passages.reset(token)

        return _output_or_pause(await passage.settle(self._calls.client.aio, hand_on))


@dataclass
class _AtTheTool(WrapperToolset[Deps]):
    """Any `before_tool_execute` runs after the gate's own hook, and may change a call."""

    calls: GatedCalls
    names: set[str] = field(default_factory=set)

    async def get_tools(self, ctx: RunContext[Deps]) -> dict[str, ToolsetTool[Deps]]:
        tools = await super().get_tools(ctx)
        self.names.update(tools)
        return tools

    async def call_tool(
        self,
        name: str,
        tool_args: dict[str, object],
        ctx: RunContext[Deps],
        tool: ToolsetTool[Deps],
    ) -> object:
        api, found = self.calls.client.aio, _passages.get({}).get(self.calls)
        # An outer toolset may show a tool under another name, by which the gate then knows it.
        is_named = found and (found.call.tool == name or found.call.tool not in self.names)
        if found and is_named and is_same(found.handed, tool_args):
            return await found.spend(
                api, lambda: self.wrapped.call_tool(name, tool_args, ctx, tool)
            )

        arguments = _arguments_of(ctx, tool, tool_args, tool_args)

        async def run(stored: Json) -> object:
            values = await _vetted(ctx, tool, arguments, stored)
            return await self.wrapped.call_tool(name, values, ctx, tool)

        call = _call_of(ctx, name, ctx.tool_call_id or str(uuid.uuid4()), arguments)
        ending = await (found or Passage(self.calls, call, PYDANTIC_AI)).judge(api, call, run)
        return _output_for(ending) if found else _output_or_pause(ending)


def _arguments_of(
    ctx: RunContext[Deps], tool: ToolsetTool[Deps], sent: Values, values: Values
) -> Arguments:
    def validate(args: Values) -> Values:
        parsed: Values = tool.args_validator.validate_python(args, context=ctx.validation_context)
        return parsed

    if _takes_anything(tool):
        schema = tool.tool_def.parameters_json_schema
        return Arguments(partial(with_defaults, schema=schema), sent, with_defaults(values, schema))
    return Arguments(validate, sent, values)


def _takes_anything(tool: ToolsetTool[Deps]) -> bool:
    """As one made from a JSON Schema does, such as an MCP server's."""
    anything = object()
    try:
        return tool.args_validator.validate_python(anything) is anything
    except Exception:
        return False


async def _vetted(
    ctx: RunContext[Deps], tool: ToolsetTool[Deps], arguments: Arguments, stored: Json
) -> dict[str, object]:
    """A reviewer's edit has to pass the tool's `args_validator` too."""
    values = dict(arguments.to_run(stored))
    if tool.args_validator_func and not is_same(stored, arguments.judged):
        try:
            if inspect.isawaitable(verdict := tool.args_validator_func(ctx, **values)):
                await verdict
        except (ModelRetry, ToolFailed) as error:
            raise NoEffectError(f"The tool refuses its arguments: {error}") from error
    return values


def _call_of(ctx: RunContext[Deps], name: str, id: str, arguments: Arguments) -> FrameworkCall:
    return FrameworkCall(
        *(name, arguments.judged, ctx, id, arguments.sent, _history_of(ctx.messages, id)),
        is_nested=bool(ctx._enclosing_runs),
        conversation=ctx.conversation_id,
    )


def _output_for(ending: Outcome[object] | Notice) -> object:
    if not isinstance(ending, Notice):
        return ending.result
    own = ending.outcome and ending.outcome.result
    # It ran as edited, and its other content still counts.
    return (
        replace(own, return_value=ending.fields) if isinstance(own, ToolReturn) else ending.fields
    )


def _output_or_pause(ending: Outcome[object] | Notice) -> object:
    if isinstance(ending, Notice) and ending.pending:
        raise ApprovalRequired(metadata={"askfirst": held(ending.pending)})
    return _output_for(ending)


def _as_notice(output: object) -> str | None:
    is_flat = isinstance(output, dict) and all(isinstance(each, str) for each in output.values())
    return (
        str(Notice(output))
        if is_flat and isinstance(output, dict) and "askfirst" in output
        else None
    )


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
                heard.append(Read(part.tool_name, part.tool_call_id, _as_notice(part.content)))
            elif isinstance(part, CompactionPart):
                heard.append(Read())
            elif isinstance(part, UserPromptPart):
                items = [part.content] if isinstance(part.content, str) else part.content
                heard += (
                    Said(i) if isinstance(i, str) and not has_output else Read() for i in items
                )
    return [Read(), *heard] if before is None else heard[:before]


async def resume(
    client: Client, requests: DeferredToolRequests, wait: Duration = 0
) -> Resumption[DeferredToolResults]:
    """Its `input` is for `deferred_tool_results`. A call that is still held ends the run again."""
    actions = await _actions_of(client, requests, seconds(wait))
    pending = [action for action in actions.values() if action.state == "pending"]
    woken = DeferredToolResults(approvals=dict.fromkeys(actions, True))
    return Resumption(woken if len(pending) < len(actions) else None, pending)


async def results_so_far(client: Client, requests: DeferredToolRequests) -> DeferredToolResults:
    """For `deferred_tool_results` beside a new prompt, so that the user gets an answer meanwhile.

    Keep the paused run's messages and requests too: `resume` on them is what runs the calls.
    """
    results = DeferredToolResults()
    for id, action in (await _actions_of(client, requests, 0)).items():
        if action.state == "pending":
            results.calls[id] = notice_of(Outcome.of(action)).fields
        else:
            results.approvals[id] = True
    return results


async def _actions_of(
    client: Client, requests: DeferredToolRequests, wait: float
) -> dict[str, Action]:
    deadline = time.monotonic() + wait
    return {
        id: await client.aio.get(about["askfirst"]["id"], max(deadline - time.monotonic(), 0))
        for id, about in requests.metadata.items()
        if "askfirst" in about
    }
