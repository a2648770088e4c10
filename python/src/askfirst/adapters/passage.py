"""One call's way from the gate's hook, through the framework's later hooks, to a tool.

A later hook may carry the call out itself, so it gets only a call that was granted. It may also
change or repeat it, so the tool runs under that grant only once, and only if it gets the same call.
"""

import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ..action import Outcome
from ..api import Api
from ..errors import NoEffectError
from ..io import finish
from ..run import Handler
from ..values import Json
from .calls import FrameworkCall, GatedCalls, Notice

Output = TypeVar("Output")

# These are stored as the action's error, where a replayed turn finds them again.
CHANGED = "A later hook changed this call, and the result is judged as a call of its own."
PAUSED = "A later hook paused this call, which is judged again when it goes on."


@dataclass(frozen=True)
class Framework(Generic[Output]):
    pauses: tuple[type[Exception], ...]
    """What it raises to suspend a run, which the gate must let through."""
    stored_form: Callable[[Output], object]
    check: Callable[[Output], None] = lambda _: None
    """Raises for an output that stands for an error."""


class Passage(Generic[Output]):
    def __init__(self, calls: GatedCalls, call: FrameworkCall, way: Framework[Output]) -> None:
        self.call = call
        self.granted: Json = None
        """The arguments that the gate granted, once it has."""
        self.is_changed = False
        self._calls, self._way = calls, way
        self._lock = threading.Lock()
        self._is_open = False
        self._ran: Future[Output] | None = None
        self._changed: list[Outcome[Output] | Notice] = []
        self._outputs: list[Output] = []
        self._raised: BaseException | None = None

    async def settle(
        self, api: Api, hand_on: Callable[[Json], Awaitable[Output]], round: int = 0
    ) -> Outcome[Output] | Notice:
        """`hand_on` gives the stored arguments to the later hooks."""

        call = replace(self.call, variant=f"round {round}") if round else self.call
        handler = self._handler(api, lambda stored: self._under_grant(hand_on, stored))
        first = await self._calls.run(api, call, handler, self._calls.wait)
        if self._raised:
            raise self._raised
        if not isinstance(first, Notice) or not first.outcome:
            return first
        if first.fields.get("error") == PAUSED:
            return await self.settle(api, hand_on, round + 1)
        if first.fields.get("error") != CHANGED:
            return first
        if not self._outputs:
            args = first.outcome.args if "originalArgs" in first.outcome.fields else call.args
            self._outputs.append(await hand_on(args))
        last = first.outcome
        for ending in self._changed:
            if isinstance(ending, Notice) and ending.pending:
                return ending
            last = (ending.outcome if isinstance(ending, Notice) else ending) or last  # type: ignore[assignment]
        return Outcome(last.fields, self._outputs[0], ran_here=True)

    def require_open(self) -> None:
        if not self._is_open:
            raise NoEffectError("A later hook started the tool after its call had ended.")

    async def spend(self, api: Api, tool: Callable[[], Output | Awaitable[Output]]) -> Output:
        """Runs the granted call. A hook that retries gets the same answer again."""
        with self._lock:
            if not self._ran:
                self.require_open()
            is_first, ran = not self._ran, self._ran or Future()
            self._ran = ran
        if not is_first:
            return await api.io.invoke(ran.result, False)
        try:
            ran.set_result(await api.io.invoke(tool, True))
        except BaseException as error:
            ran.set_exception(error)
        return ran.result()

    def note_run(self, ran: Future[Output]) -> None:
        """For a tool that ran the granted call and may not have come through `spend`."""
        with self._lock:
            if not (self._ran or self.is_changed):
                self._ran = ran

    async def judge(
        self, api: Api, call: FrameworkCall, tool: Callable[[Json], Output | Awaitable[Output]]
    ) -> Outcome[Output] | Notice:
        """Puts a call that reached a tool, and is not the granted one, to the gate."""

        async def checked(stored: Json) -> Output:
            output = await api.io.invoke(lambda: tool(stored), True)
            self._way.check(output)
            return output

        self.is_changed = True
        handler = self._handler(api, checked)
        own = replace(call, variant="changed")
        ending = await self._calls.run(api, own, handler, self._calls.wait)
        if isinstance(ending, Notice) and isinstance(ending.error, self._way.pauses):
            raise ending.error
        self._changed.append(ending)
        return ending

    def _handler(
        self, api: Api, work: Callable[[Json], Coroutine[object, None, Output]]
    ) -> Handler[Output]:
        if api is self._calls.client.blocking:
            return Handler(lambda stored: finish(work(stored)), False, self._way.stored_form)
        return Handler(work, True, self._way.stored_form)

    async def _under_grant(
        self, hand_on: Callable[[Json], Awaitable[Output]], stored: Json
    ) -> Output:
        self.granted, self._is_open = stored, True
        raised: Exception | None = None
        try:
            self._outputs.append(await hand_on(stored))
        except Exception as error:
            raised = error
        finally:
            with self._lock:
                self._is_open = False
        is_pause = isinstance(raised, self._way.pauses)
        if self._ran:
            # The action ends as the tool did, whatever a hook has made of that.
            self._raised = raised if is_pause else None
            if not self._ran.done():
                raise TimeoutError("A later hook stopped waiting for the tool.")
            self._way.check(self._ran.result())
            self._raised = raised
            return self._outputs[0] if self._outputs else self._ran.result()
        if self.is_changed or is_pause:
            self._raised = raised
            raise NoEffectError(CHANGED if self.is_changed else PAUSED)
        if raised:
            raise raised
        self._way.check(self._outputs[0])
        return self._outputs[0]
