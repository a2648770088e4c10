"""Runs a tool once for a claim, sends heartbeats meanwhile, and reports."""

import asyncio
import contextlib
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from .action import Action, Outcome
from .api import Api, Claimed
from .errors import AskfirstError, NoEffectError
from .io import finish, into
from .transport import retrying
from .values import Json, JsonObject, result_form

Result = TypeVar("Result")

UNREPORTED = {
    "succeeded": "The action was carried out.",
    "failed": "The action failed and had no effect.",
    "unknown": "The action started, and it is not known whether it took effect.",
}


@dataclass(frozen=True)
class CurrentCall:
    idempotency_key: str
    """The action's id. Pass it to a service that takes an idempotency key."""
    action: Action
    grant: str = field(repr=False)
    """For a service that checks it with `verify_grant`."""
    stopped: threading.Event
    """Set when a person presses Stop, or the caller's task is cancelled."""


running: ContextVar[CurrentCall | None] = ContextVar("askfirst", default=None)


def current_call() -> CurrentCall:
    """Inside a guarded tool, the call that it is running."""
    call = running.get()
    if call is None:
        raise AskfirstError("invalid_request", "current_call() works only inside a guarded tool.")
    return call


@dataclass(frozen=True)
class Handler(Generic[Result]):
    run: Callable[[Json], Result | Awaitable[Result]]
    """Takes the stored arguments, which a reviewer may have edited."""
    is_async: bool
    stored_form: Callable[[Result], object] = lambda result: result
    """Raises `TypeError` for a result that is not to be stored."""


@dataclass(frozen=True)
class Runner:
    blocking: Api
    heartbeat: float
    report_for: float

    async def run(self, api: Api, claim: Claimed, handler: Handler[Result]) -> Outcome[Result]:
        action = claim.action
        call = CurrentCall(action.id, action, claim.grant, threading.Event())
        end: Future[Result | Awaitable[Result]] = Future()

        def work() -> Result | Awaitable[Result]:
            into(end, lambda: handler.run(action.args))
            return end.result()

        def deliver(report: JsonObject) -> tuple[Action, AskfirstError | None]:
            return finish(self._deliver(self.blocking, claim, report))

        def deliver_late() -> None:
            """A thread cannot be cancelled, so its action can still get the true outcome."""
            if error := end.exception():
                deliver(_failure_of(error, action))
            elif not inspect.isawaitable(value := end.result()):
                deliver(_success_of(value, handler))

        token = running.set(call)
        try:
            with self._heartbeats(claim, call.stopped):
                result = await api.io.invoke(work, handler.is_async)
        except BaseException as error:
            failure, is_cancelled = (
                _failure_of(error, action),
                type(error) is asyncio.CancelledError,
            )

            def give_up() -> tuple[Action, AskfirstError | None]:
                ending = deliver(failure)
                if is_cancelled and failure["outcome"] == "unknown":
                    end.add_done_callback(lambda _: deliver_late())
                return ending

            if is_cancelled:
                call.stopped.set()
            ended, lost = await api.io.see_through(give_up)
            if not isinstance(error, Exception):
                raise
            return Outcome(ended.fields, ended.fields.get("result"), error, lost, ran_here=True)
        finally:
            running.reset(token)
        report = _success_of(result, handler)
        ended, lost = await api.io.see_through(lambda: deliver(report))
        return Outcome(ended.fields, result, None, lost, ran_here=True)

    @contextlib.contextmanager
    def _heartbeats(self, claim: Claimed, stopped: threading.Event) -> Iterator[None]:
        """From a thread, so that a tool which blocks its loop is not taken for dead."""
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(self.heartbeat):
                try:
                    stop = finish(self.blocking.heartbeat(claim.action.id, claim.attempt))
                except AskfirstError as error:
                    # A gate that is briefly down is no reason to break off an effect half way.
                    stop = error.code in ("unauthorized", "forbidden", "not_found", "not_claimant")
                if stop and not ended.is_set():
                    stopped.set()

        threading.Thread(target=beat, name="askfirst heartbeat", daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    async def _deliver(
        self, api: Api, claim: Claimed, report: JsonObject
    ) -> tuple[Action, AskfirstError | None]:
        """It raises nothing, which would invite the caller to try again what has happened."""
        id, outcome = claim.action.id, str(report["outcome"])

        async def send() -> Action:
            try:
                return await api.report(id, {**report, "attempt": claim.attempt})
            except AskfirstError as error:
                if error.code not in ("too_large", "too_deep", "invalid_json", "store_full"):
                    raise
            # The outcome matters more than the result that came with it.
            bare: JsonObject = {"attempt": claim.attempt, "outcome": outcome, "returned": None}
            return await api.report(id, bare)

        try:
            return await retrying(api.io, send, self.report_for, _may_pass), None
        except AskfirstError as error:
            told = UNREPORTED[outcome]
            message = f"{told} The gate could not record this. Do not send the call again."
            words: JsonObject = {"state": outcome, "message": message, "userMessage": told}
            # The claim's arguments hold the secrets, which an outcome never shows.
            return Action({**claim.action.fields, **words, "args": None}), error


def _may_pass(error: AskfirstError) -> bool:
    return error.is_transient or error.code == "store_full"


def _success_of(result: Result, handler: Handler[Result]) -> JsonObject:
    try:
        return {"outcome": "succeeded", **result_form(handler.stored_form(result))}
    except TypeError:
        return {"outcome": "succeeded", "returned": None}


def _failure_of(error: BaseException, action: Action) -> JsonObject:
    """Other errors' messages stay here: they may quote a credential."""
    if isinstance(error, NoEffectError):
        return {"outcome": "failed", "result": {"error": str(error)}}
    return {"outcome": "failed" if action.is_harmless else "unknown"}
