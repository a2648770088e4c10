import contextlib
import copy
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from agents import (
    FunctionTool,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolTimeoutError,
)
from agents.tool import _DEFAULT_FAILURE_HANDLED_ATTR
from agents.tool_context import ToolContext
from typing_extensions import Unpack

from ...arguments import Arguments, is_same, refusal_of
from ...client import Client
from ...errors import AskfirstError, NoEffectError
from ...run import Handler
from ...values import Json, to_object
from ..calls import FrameworkCall, GatedCalls, Notice, Options, unavailable
from ..history import Read, is_random
from .parsing import Parser
from .runs import Reading, readings, remembered, slot_of, watch_runs
from .trial import require_known_sdk


def gate_tools(
    client: Client, tools: Sequence[FunctionTool], **options: Unpack[Options]
) -> list[FunctionTool]:
    calls = GatedCalls(client, options)
    require_known_sdk()
    watch_runs()
    return [Gated(calls, tool).as_tool() for tool in tools]


class Gated:
    """One tool's callbacks."""

    def __init__(self, calls: GatedCalls, tool: FunctionTool) -> None:
        if not isinstance(tool, FunctionTool) or tool.needs_approval is not False:
            name = getattr(tool, "name", None) or getattr(tool, "__name__", "tools")
            problem = "only a @function_tool with no needs_approval of its own can be gated"
            raise AskfirstError("invalid_request", f"{name}: {problem}")
        inner = getattr(tool._agent_instance, "tools", [])
        if any(getattr(each, "needs_approval", False) for each in inner):
            # Its pause would pass for its result, and what was approved inside would never run.
            problem = "this agent's own tools can pause it, so pass it beside the gated tools"
            raise AskfirstError("invalid_request", f"{tool.name}: {problem}")
        self.calls, self._tool = calls, tool
        self._guardrails = tool.tool_input_guardrails or []
        self._parser = Parser(tool)

    def as_tool(self) -> FunctionTool:
        tool = copy.copy(self._tool)
        tool.on_invoke_tool, tool.needs_approval = self, self._needs_approval
        tool.tool_input_guardrails = [self._behind(each) for each in self._guardrails]
        tool.timeout_seconds = None
        return tool

    def _call_of(
        self, context: RunContextWrapper[object], parsed: Arguments, id: str
    ) -> FrameworkCall:
        reading = readings.get()
        return FrameworkCall(
            *(self._tool.name, parsed.judged, context, id, parsed.sent),
            reading.history if reading else [Read()],
            is_nested=not reading or reading.is_nested,
            conversation=reading.conversation if reading else None,
            schema=self._parser.schema,
            turn="random" if is_random(id) or not reading else reading.mark,
        )

    async def _needs_approval(
        self, context: RunContextWrapper[object], sent: Mapping[str, object], id: str
    ) -> bool:
        """A fault is no reason to pause: the call meets it again, and tells the model."""
        calls, reading, text = self.calls, readings.get(), json.dumps(sent)
        slot = slot_of(self._tool.name, id, text)
        try:
            call = self._call_of(context, Arguments(self._parser.validate, sent), id)
            # The SDK asks its guardrails later. What they stop must not be put to a person first.
            is_new = not remembered(context, slot)
            if reading and is_new and await self._stops_early(reading, context, id, text):
                return False
            action = await calls.look(calls.client.aio, call, calls.wait)
        except (ValueError, AskfirstError):
            return False
        if action.state != "pending":
            return False
        if reading:
            reading.verdicts.pop(id, None)
            reading.paused(slot, action.id)
        return True

    async def __call__(self, context: ToolContext[object], text: str) -> object:
        async def run(stored: Json) -> object:
            values = parsed.to_run(stored)
            if not is_same(stored, parsed.judged):
                await self._vet_edit(context, json.dumps(parsed.input_for(stored)))
            return await self._parser.run(context, values)

        ending: object
        try:
            parsed = Arguments(self._parser.validate, to_object(json.loads(text or "{}")))
        except ValueError as error:
            ending = f"Not run. {refusal_of(error)}"
        except AskfirstError as error:
            ending = unavailable(self._tool.name, error)
        else:
            call = self._call_of(context, parsed, context.tool_call_id)
            handler: Handler[object] = Handler(run, True)
            ending = await self.calls.run(self.calls.client.aio, call, handler, 0)
            if not isinstance(ending, Notice):
                return ending.result
            is_fatal = self._tool.timeout_behavior == "raise_exception"
            if is_fatal and isinstance(ending.error, ToolTimeoutError):
                raise ending.error
        # A notice need not fit the tool's output schema.
        setattr(context, _DEFAULT_FAILURE_HANDLED_ATTR, True)
        return str(ending)

    async def _stops_early(
        self, reading: Reading, context: RunContextWrapper[object], id: str, text: str
    ) -> bool:
        own = ToolContext.from_agent_context(
            context, id, agent=reading.agent, tool_name=self._tool.name, tool_arguments=text
        )
        verdicts = reading.verdicts[id] = []
        for guardrail in self._guardrails:
            try:
                verdicts.append(await guardrail.run(ToolInputGuardrailData(own, reading.agent)))
            except Exception as error:
                verdicts.append(error)
            if not _allows(verdicts[-1]):
                return True
        return False

    def _behind(self, guardrail: ToolInputGuardrail[object]) -> ToolInputGuardrail[object]:
        async def run(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
            context, reading = data.context, readings.get()
            early = reading.verdicts.get(context.tool_call_id) if reading else None
            verdict = early.pop(0) if early else None
            try:
                if isinstance(verdict, Exception):
                    raise verdict
                verdict = verdict or await guardrail.run(data)
                return verdict
            finally:
                slot = slot_of(self._tool.name, context.tool_call_id, context.tool_arguments)
                if not _allows(verdict) and (action := remembered(context, slot)):
                    # Or an executor would still run it.
                    reason = f"The guardrail {guardrail.get_name()} stopped the call."
                    with contextlib.suppress(AskfirstError):
                        await self.calls.client.aio.cancel(action, reason)

        return replace(guardrail, guardrail_function=run, name=guardrail.get_name())

    async def _vet_edit(self, context: ToolContext[object], text: str) -> None:
        edited = copy.copy(context)
        edited.tool_arguments = text
        for guardrail in self._guardrails:
            problem = f"The guardrail {guardrail.get_name()} stopped the reviewer's arguments."
            try:
                verdict = await guardrail.run(ToolInputGuardrailData(edited, context.agent))  # type: ignore[arg-type]
            except Exception as error:
                raise NoEffectError(problem) from error
            if not _allows(verdict):
                raise NoEffectError(problem)


def _allows(verdict: object) -> bool:
    return isinstance(verdict, ToolGuardrailFunctionOutput) and verdict.behavior["type"] == "allow"
