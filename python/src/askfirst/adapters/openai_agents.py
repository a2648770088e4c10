"""OpenAI Agents. A held call is one of the result's `interruptions`."""

import copy
import json
import time
from collections.abc import Mapping, Sequence
from typing import TypeVar

from agents import FunctionTool, ItemHelpers, RunContextWrapper, RunState
from agents.tool import set_function_tool_failure_error_function
from agents.tool_context import ToolContext
from typing_extensions import Unpack

from ..client import Client
from ..errors import AskfirstError, NoEffectError
from ..run import Handler
from ..values import Json, seconds, to_object
from .calls import FrameworkCall, GatedCalls, Notice, Options, Resumption, unavailable
from .history import Heard, Read, Said

Context = TypeVar("Context")


class _Gated:
    """One tool's two callbacks."""

    def __init__(self, calls: GatedCalls, tool: FunctionTool) -> None:
        if not isinstance(tool, FunctionTool) or tool.needs_approval is not False:
            problem = "only a function tool with no needs_approval of its own can be gated"
            raise AskfirstError("invalid_request", f"{tool.name}: {problem}")
        self.calls = calls
        # Its own error function would pass a failure off as a result.
        self._tool = set_function_tool_failure_error_function(copy.copy(tool), None)

    def call_of(self, context: RunContextWrapper[Context], sent: object, id: str) -> FrameworkCall:
        schema = self._tool.params_json_schema
        args = to_object(_with_defaults(to_object(sent), schema, schema))
        # A tool is shown only the run's first input, and not whether a model wrote it.
        history = _history_of(context.turn_input)
        call = (self._tool.name, args, context, id, to_object(sent), history)
        return FrameworkCall(*call, is_nested=True, schema=schema)

    async def needs_approval(
        self, context: RunContextWrapper[Context], sent: Mapping[str, object], id: str
    ) -> bool:
        """A fault is no reason to pause: the call meets it again, and tells the model."""
        calls = self.calls
        try:
            action = await calls.look(calls.client.aio, self.call_of(context, sent, id), calls.wait)
        except AskfirstError:
            return False
        return action.state == "pending"

    async def __call__(self, context: ToolContext[Context], text: str) -> object:
        schema = self._tool.params_json_schema

        async def run(stored: Json) -> object:
            if _with_defaults(stored, schema, schema) != stored:
                raise NoEffectError("The tool's defaults would change what was approved.")
            return await self._tool.on_invoke_tool(context, json.dumps(stored))

        try:
            call = self.call_of(context, json.loads(text or "{}"), context.tool_call_id)
        except ValueError:
            return "Not run: the arguments are not JSON."
        except AskfirstError as error:
            return str(unavailable(self._tool.name, error))
        handler: Handler[object] = Handler(run, True)
        ending = await self.calls.run(self.calls.client.aio, call, handler, 0)
        return str(ending) if isinstance(ending, Notice) else ending.result


def _with_defaults(value: Json, schema: object, root: Mapping[str, object]) -> Json:
    if not isinstance(schema, Mapping):
        return value
    if "$ref" in schema:
        known = root.get("$defs")
        named = known.get(schema["$ref"].rpartition("/")[2]) if isinstance(known, Mapping) else None
        return _with_defaults(value, named, root)
    for option in schema.get("anyOf", []):
        value = _with_defaults(value, option, root)
    if isinstance(value, list):
        return [_with_defaults(item, schema.get("items"), root) for item in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", {})
    defaults = {n: f["default"] for n, f in fields.items() if f.get("default") is not None}
    return {n: _with_defaults(v, fields.get(n), root) for n, v in {**defaults, **value}.items()}


def _history_of(items: Sequence[Mapping[str, object]]) -> list[Heard]:
    heard: list[Heard] = [Read()]
    for item in items:
        if item.get("type") == "function_call":
            heard.append(Read(str(item["name"]), str(item["call_id"])))
        elif item.get("role") == "user":
            content = item.get("content")
            heard.append(Said(content if isinstance(content, str) else json.dumps(content)))
    return heard


def gate_tools(
    client: Client, tools: Sequence[FunctionTool], **options: Unpack[Options]
) -> list[FunctionTool]:
    calls = GatedCalls(client, options)
    copies = [copy.copy(tool) for tool in tools]
    for tool in copies:
        gated = _Gated(calls, copy.copy(tool))
        tool.on_invoke_tool, tool.needs_approval = gated, gated.needs_approval
    return copies


async def resume(state: RunState[Context], wait: float | str = 0) -> Resumption[RunState[Context]]:
    """Its `input` is the state to run, in which the calls that have been decided go on."""
    deadline = time.monotonic() + seconds(wait)
    context = copy.copy(state._context)
    if context is None:
        return Resumption(None, [])
    context.turn_input = ItemHelpers.input_to_new_input_list(state._original_input)
    pending, is_woken = [], False
    for item in state.get_interruptions():
        tools = [tool for tool in item.agent.tools if tool.name == item.name]
        gated = next((getattr(tool, "on_invoke_tool", None) for tool in tools), None)
        if not isinstance(gated, _Gated):
            continue
        left = max(deadline - time.monotonic(), 0)
        try:
            call = gated.call_of(context, json.loads(item.arguments or "{}"), item.call_id or "")
        except (ValueError, AskfirstError):
            action = None
        else:
            action = await gated.calls.look(gated.calls.client.aio, call, left)
        if action and action.state == "pending":
            pending.append(action)
        else:
            state.approve(item)
            is_woken = True
    return Resumption(state if is_woken else None, pending)
