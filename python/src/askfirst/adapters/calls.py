"""What the frameworks share.

Their pauses only suspend and wake. Whether a call runs is read from the gate's record each time,
and never from a history, a saved state or a resume value.
"""

import json
import logging
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypedDict, TypeVar

from ..action import Action, Outcome
from ..api import Api
from ..client import Client
from ..errors import AskfirstError
from ..run import Handler, running
from ..values import Duration, JsonObject, canonical, seconds, sha256, to_object
from .history import Heard, Read, not_run, told_of, turn_of, with_request

log = logging.getLogger("askfirst")

Result = TypeVar("Result")
Input = TypeVar("Input")
Value = TypeVar("Value")

OTHER_CLAIMANT = 30.0
"""How long a call waits for the result of an executor, or of a process that won the claim."""


@dataclass(frozen=True)
class ToolCall:
    tool: str
    args: JsonObject
    context: object
    """The framework's own context for this run."""


LookUp = Callable[[ToolCall], Value | Awaitable[Value | None] | None]


class Options(TypedDict, total=False):
    run: str | LookUp[str]
    """The conversation's id. It scopes call ids, so a resume must give the same one."""
    user: str | LookUp[str]
    request: Sequence[str] | LookUp[Sequence[str]]
    facts: Mapping[str, object] | LookUp[Mapping[str, object]]
    wait: Duration
    """How long to wait for a decision before pausing."""


@dataclass(frozen=True)
class FrameworkCall(ToolCall):
    id: str
    sent: JsonObject
    """The arguments before the tool's schema, which may make others of them each time."""
    history: Sequence[Heard]
    """What the model had read when it made the call."""
    is_nested: bool = False
    """Another agent started this one, so a model wrote whatever it was told."""
    thread: str | None = None
    conversation: str | None = None
    schema: Mapping[str, object] | None = None
    turn: str | None = None
    """Tells the call from others under its id, where the history cannot."""
    variant: str | None = None
    """Tells a further action for one tool call from the first."""


@dataclass(frozen=True)
class Notice:
    """What the model gets in place of a tool's own result."""

    fields: JsonObject
    outcome: Outcome[object] | None = None

    @property
    def pending(self) -> Action | None:
        return self.outcome if self.outcome and self.outcome.state == "pending" else None

    @property
    def error(self) -> BaseException | None:
        """What the tool raised, if it ran here."""
        return self.outcome.error if self.outcome else None

    def __str__(self) -> str:
        return json.dumps(self.fields, ensure_ascii=False)


@dataclass(frozen=True)
class Resumption(Generic[Input]):
    input: Input | None
    """What to run the agent with, if any held call has been decided."""
    pending: list[Action]


class GatedCalls:
    def __init__(self, client: Client, options: Options) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise AskfirstError("invalid_request", f"{min(unknown)}: no such option. Use {known}.")
        self.client = client
        self.wait = seconds(options.get("wait"))
        self._options = options

    async def look(self, api: Api, call: FrameworkCall, wait: float) -> Action:
        """Proposes the call, or finds it again, without running it."""
        proposal, key = await self._describe(api, call)
        action = await _with_first_args(lambda sent: api.propose(sent, key), proposal)
        return await api.get(action.id, wait) if wait and action.state == "pending" else action

    async def run(
        self, api: Api, call: FrameworkCall, handler: Handler[Result], wait: float
    ) -> Outcome[Result] | Notice:
        """Runs the handler if the gate grants the call now. Nothing is raised at the model."""

        async def attempt(key: str, wait: float) -> Outcome[Result]:
            follow = self.client.follower.call
            return await _with_first_args(
                lambda sent: follow(api, sent, key, handler, wait), proposal
            )

        try:
            proposal, key = await self._describe(api, call)
            outcome = await attempt(key, wait)
            if outcome.state in ("approved", "running"):
                outcome = await attempt(key, OTHER_CLAIMANT)
            if _is_spent_read(outcome):
                outcome = await attempt(str(uuid.uuid4()), wait)
        except AskfirstError as error:
            return unavailable(call.tool, error)
        for fault in (outcome.state == "unknown" and outcome.error, outcome.report_error):
            if fault:
                log.error("%s %s", call.tool, outcome.id, exc_info=fault)
        has_result = outcome.ran_here or "result" in outcome.fields
        if outcome.state == "succeeded" and has_result and "originalArgs" not in outcome.fields:
            return outcome
        return notice_of(outcome)

    async def _describe(self, api: Api, call: FrameworkCall) -> tuple[dict[str, object], str]:
        asked = ToolCall(call.tool, to_object(call.args), call.context)
        given: dict[str, object] = {**self._options}
        for name, option in self._options.items():
            try:
                if callable(option):
                    given[name] = await api.io.invoke(partial(option, asked), False)
            except Exception as error:
                # Its own words may quote a credential, so only the log has them.
                raise AskfirstError("invalid_request", f"The {name} option failed.") from error
        run, user, request = (
            given.get("run") or call.thread,
            given.get("user"),
            given.get("request"),
        )
        history = call.history
        if isinstance(request, Sequence):
            history = with_request(history, [request] if isinstance(request, str) else request)
        elif call.is_nested or running.get():
            history = [Read(), *with_request(history, [])]
        turn = [call.turn or turn_of(call.id, call.history), call.variant]
        identity = to_object({"of": [call.thread, run, user, call.id, turn, call.tool, call.sent]})
        proposal = {
            **{"tool": call.tool, "args": call.args, "schema": call.schema},
            **{"run": run, "user": user, "facts": given.get("facts")},
            # A run made up here would give each conversation a fresh per-run budget.
            "conversation": None if run else call.conversation,
            **told_of(history),
        }
        return proposal, sha256(canonical(identity))


async def _with_first_args(
    send: Callable[[Mapping[str, object]], Awaitable[Result]], proposal: Mapping[str, object]
) -> Result:
    """A key covers what the model sent, so other arguments come from a default such as "now"."""
    try:
        return await send(proposal)
    except AskfirstError as error:
        if error.code != "idempotency_conflict":
            raise
    return await send({**proposal, "keepFirstArgs": True})


def _is_spent_read(outcome: Outcome[Result]) -> bool:
    """The gate keeps no result of a plain read, so a replayed turn has to read again."""
    is_plain = outcome.fields.get("class") == "read" and not outcome.fields.get("quorum")
    has_ended = outcome.state in ("succeeded", "failed") and not outcome.ran_here
    return is_plain and outcome.is_harmless and has_ended


def notice_of(outcome: Outcome[Result]) -> Notice:
    fields: JsonObject = {
        "askfirst": outcome.state,
        "id": outcome.id,
        "message": outcome.message,
        "userMessage": outcome.user_message,
    }
    stored = outcome.fields.get("result")
    if outcome.state == "succeeded" and stored is not None:
        fields["result"] = stored
    elif outcome.state == "succeeded" and isinstance(outcome.result, str):
        fields["result"] = outcome.result
    if outcome.state == "failed":
        kept = stored.get("error") if isinstance(stored, dict) else None
        fields["error"] = str(outcome.error) if outcome.error else kept
    notice = Notice(fields, Outcome(**vars(outcome)))
    if outcome.state in ("pending", "blocked", "rejected", "expired", "cancelled", "handled"):
        not_run.append((outcome.tool, str(notice)))
    return notice


def unavailable(tool: str, error: AskfirstError) -> Notice:
    log.error("%s: %s", tool, error, exc_info=error.code == "invalid_request" and error.__cause__)
    why = f"Not run, because the gate gave no decision: {str(error).rstrip('.')}."
    return Notice(
        {
            "askfirst": "unavailable",
            "message": f"{why} Do not work around it. Tell the user.",
            "userMessage": "This could not be checked just now, so it was not done.",
        }
    )


def held(action: Action) -> JsonObject:
    """What a pause tells the application."""
    return {key: action.fields.get(key) for key in ("id", "tool", "summary", "userMessage", "url")}
