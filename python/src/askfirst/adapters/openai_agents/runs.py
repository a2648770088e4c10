"""A tool is shown little of its conversation, so every run is followed from its start."""

import functools
import json
import re
import uuid
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from agents import (
    Agent,
    ItemHelpers,
    RunContextWrapper,
    RunHooks,
    RunState,
    ToolApprovalItem,
    ToolGuardrailFunctionOutput,
)
from agents.run import AgentRunner

from ...run import running
from ...values import canonical, sha256
from ..history import Heard, Read, Said

Context = TypeVar("Context")
Item = Mapping[str, object]
MARK = "askfirst"
HANDED_OFF = re.compile(r'\{"assistant": ?"[^"]{1,100}"\}')
"""What the SDK itself answers to a handoff."""


class Reading:
    """What the model has read in one run."""

    def __init__(self, agent: Agent[object], input: object, options: Mapping[str, object]) -> None:
        self.outer = readings.get()
        self.agent = agent
        self.context: RunContextWrapper[object] | None = None
        self.history: list[Heard] = []
        self.verdicts: dict[str, list[ToolGuardrailFunctionOutput | Exception]] = {}
        """What guardrails said before the gate was asked, which the SDK has yet to collect."""
        self.is_nested = bool(self.outer or running.get())
        self._said: list[str] | None = None
        self._mark_slot: str = "run" if self.outer is None else f"{self.outer._mark_slot} inside"
        self.mark = str(uuid.uuid4())
        """Tells this run from the next, for providers that number their calls afresh."""
        held = ("conversation_id", "previous_response_id", "auto_previous_response_id")
        self._is_partial = any(options.get(name) for name in held)
        known = options.get("conversation_id") or getattr(
            options.get("session"), "session_id", None
        )
        self._conversation = None if self.is_nested or not known else str(known)
        if isinstance(input, RunState) and input._context:
            self.context = input._context
            self.mark = remembered(self.context, self._mark_slot) or self.mark
            self._conversation = remembered(self.context, f"{self._mark_slot} of")
            self._is_partial |= bool(input._conversation_id or input._previous_response_id)
            # The gate heard the user before the pause, and a handoff may have rewritten the input.
            steps = list(_steps_of(items_of(input)))
            self._earlier = {step.text for step in steps if isinstance(step, Said)}
            self._said = []
            self._hear(steps)
        else:
            self._earlier = set()

    @property
    def conversation(self) -> str:
        return self._conversation or self.mark

    def saw(
        self, context: RunContextWrapper[object], agent: Agent[object], items: Iterable[Item]
    ) -> None:
        self.context, self.agent = context, agent
        if self._said is None:
            # Only the first input is the user's. A filter or a tool may put anything in the next.
            self._said = [s.text for s in _steps_of(context.turn_input) if isinstance(s, Said)]
        self._hear(_steps_of(items))
        # The provider runs these inside a turn, and nothing says when.
        self.history += [Read(t.name) for t in agent.tools if not hasattr(t, "on_invoke_tool")]

    def _hear(self, steps: Iterable[Heard]) -> None:
        said = self._said or []
        known = self._earlier.union(said)
        others = (s for s in steps if isinstance(s, Read) or s.text not in known)
        reads = [step if isinstance(step, Read) else Read() for step in others]
        self.history = [*map(Said, said), *reads, *[Read()] * self._is_partial]

    def paused(self, slot: str, action: str) -> None:
        """What a resume needs is saved with the state of this run, and of those around it."""
        reading: Reading | None = self
        while reading and reading.context:
            notes = {reading._mark_slot: reading.mark, slot: action}
            notes[f"{reading._mark_slot} of"] = reading.conversation
            for name, note in notes.items():
                _remember(reading.context, reading.agent, name, note)
            reading = reading.outer


readings: ContextVar[Reading | None] = ContextVar("askfirst reading", default=None)


def slot_of(tool: str | None, id: str | None, text: str | None) -> str:
    """Where a state names the action of a held call."""
    try:
        text = canonical(json.loads(text or "{}"))
    except ValueError:
        text = None
    return sha256(ascii([tool, id, text]))


def _note(agent: Agent[object], slot: str) -> ToolApprovalItem:
    call = {"type": "function_call", "name": MARK, "call_id": f"{MARK}:{slot}", "arguments": "{}"}
    return ToolApprovalItem(agent, call)


def _remember(
    context: RunContextWrapper[object], agent: Agent[object], slot: str, note: str
) -> None:
    """As the message of a rejection that matches no call, since those are saved with a state."""
    context.reject_tool(_note(agent, slot), rejection_message=note)


def remembered(context: RunContextWrapper[Context], slot: str) -> str | None:
    return context.get_rejection_message(MARK, f"{MARK}:{slot}")


def items_of(state: RunState[Context]) -> list[Item]:
    made = (each for each in state._generated_items if not isinstance(each, ToolApprovalItem))
    first = ItemHelpers.input_to_new_input_list(state._original_input)
    return [*first, *(each.to_input_item() for each in made)]


def _steps_of(items: Iterable[Item]) -> Iterator[Heard]:
    tools: dict[object, str] = {}
    for item in items:
        kind, content = str(item.get("type")), item.get("content")
        if item.get("role") == "user":
            parts = content if isinstance(content, list) else [{"text": content}]
            yield Said("\n".join(str(part["text"]) for part in parts if "text" in part))
            yield from (Read() for part in parts if "text" not in part)
        elif kind == "function_call":
            tools[item["call_id"]] = str(item["name"])
        elif kind == "function_call_output":
            tool, output = tools.get(item["call_id"]), item.get("output")
            if not (str(tool).startswith("transfer_to_") and HANDED_OFF.fullmatch(str(output))):
                yield Read(tool, str(item["call_id"]), output)
        elif "role" not in item and kind != "reasoning":
            yield Read()


def _listening(reading: Reading, own: object) -> RunHooks[object]:
    """The application's hooks, of which one also tells what the model is given."""
    theirs = own or RunHooks()

    class Hooks(RunHooks[object]):
        def __getattribute__(self, name: str) -> object:
            return on_llm_start if name == "on_llm_start" else getattr(theirs, name)

    async def on_llm_start(
        context: RunContextWrapper[object], agent: Agent[object], prompt: object, items: list[Item]
    ) -> None:
        reading.saw(context, agent, items)
        await theirs.on_llm_start(context, agent, prompt, items)  # type: ignore[attr-defined]

    return Hooks()


@contextmanager
def _followed(agent: Agent[object], input: object, options: dict[str, object]) -> Iterator[None]:
    reading = Reading(agent, input, options)
    options["hooks"] = _listening(reading, options.get("hooks"))
    token = readings.set(reading)
    try:
        yield
    finally:
        readings.reset(token)


@functools.cache
def watch_runs() -> None:
    own_run: Callable[..., Awaitable[object]] = AgentRunner.run
    own_stream: Callable[..., object] = AgentRunner.run_streamed

    async def run(
        runner: AgentRunner, starting_agent: Agent[object], input: object, **options: object
    ) -> object:
        with _followed(starting_agent, input, options):
            return await own_run(runner, starting_agent, input, **options)

    def run_streamed(
        runner: AgentRunner, starting_agent: Agent[object], input: object, **options: object
    ) -> object:
        with _followed(starting_agent, input, options):
            return own_stream(runner, starting_agent, input, **options)

    for name, method in (("run", run), ("run_streamed", run_streamed)):
        setattr(AgentRunner, name, functools.wraps(getattr(AgentRunner, name))(method))
