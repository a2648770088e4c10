import asyncio
import functools
import inspect
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Literal, ParamSpec, TypedDict, TypeVar

from pydantic import ValidationError
from typing_extensions import Unpack

from .action import Action, Outcome
from .api import Api
from .arguments import Arguments, refusal_of, values_to_run
from .errors import AskfirstError
from .follow import Follower
from .io import finish
from .run import Handler
from .signature import Signature
from .values import Duration, Json, JsonObject, members_of, seconds, to_object

Params = ParamSpec("Params")
Result = TypeVar("Result")

Facts = Mapping[str, object] | None
FindFacts = Callable[[JsonObject], Facts | Awaitable[Facts]]


class CallOptions(TypedDict, total=False):
    key: str
    """The idempotency key, such as the model's tool call id. Without one, every call is new."""
    wait: Duration
    """How long to wait for a decision, or for another claimant's result."""
    run: str
    conversation: str
    user: str
    request: str | Sequence[str]
    """What the user said. Never let the model set it."""
    tools_seen: Sequence[str]
    facts: Mapping[str, object]
    rationale: str
    evidence: object
    confidence: float
    irreversible: bool
    urgency: Literal["low", "normal", "high", "critical"]


@dataclass(frozen=True)
class GuardOptions:
    wait: float
    facts: FindFacts | None
    paths: Callable[[Json], object] | None


def handler_of(function: Callable[..., Result | Awaitable[Result]]) -> Handler[Result]:
    """A guarded function gives its own, since an executor has the grant already."""
    if isinstance(function, Guarded):
        return function._handler
    return _handler(function, Signature(function))


def _handler(
    function: Callable[..., Result | Awaitable[Result]], signature: Signature
) -> Handler[Result]:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise AskfirstError("invalid_request", "A generator would run after its call had ended.")
    return Handler(
        lambda stored: function(**values_to_run(signature.validate, stored)),
        inspect.iscoroutinefunction(function),
    )


class Guarded(Generic[Params, Result]):
    """A function that runs only with the gate's grant, and at most once a call."""

    def __init__(
        self,
        tool: str,
        function: Callable[Params, Result | Awaitable[Result]],
        options: GuardOptions,
        follower: Follower,
        aio: Api,
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        # A framework that unwraps its tools must not find the function without the gate.
        del self.__wrapped__  # type: ignore[attr-defined]
        self.tool = tool
        self._signature = Signature(function)
        self.__signature__ = self._signature.parameters
        self.schema = self._signature.schema
        self._handler = _handler(function, self._signature)
        self._function: Callable[..., Result | Awaitable[Result]] = function
        self._options = options
        self._follower = follower
        self._aio = aio

    def __call__(self, *args: Params.args, **named: Params.kwargs) -> Outcome[Result]:
        """A new call, by the function's own parameters."""
        return self.call(self._signature.bind(args, named))

    def call(self, args: object = None, **options: Unpack[CallOptions]) -> Outcome[Result]:
        """`args` is a mapping, a dataclass or a Pydantic model."""
        if self._handler.is_async and asyncio._get_running_loop():
            raise AskfirstError("invalid_request", "Inside an event loop, await acall() instead.")
        return finish(self._call(self._follower.runner.blocking, args, options))

    async def acall(self, args: object = None, **options: Unpack[CallOptions]) -> Outcome[Result]:
        return await self._call(self._aio, args, options)

    async def _call(self, api: Api, given: object, options: CallOptions) -> Outcome[Result]:
        context: dict[str, object] = {**options}
        if unknown := context.keys() - CallOptions.__annotations__.keys():
            known = ", ".join(CallOptions.__annotations__)
            raise AskfirstError("invalid_request", f"{min(unknown)}: no such option. Use {known}.")
        key = context.pop("key", None)
        context.pop("wait", None)
        wait = seconds(options.get("wait", self._options.wait))
        args = to_object({} if given is None else given)
        handler, refusal = self._handler, None
        try:
            parsed = Arguments(self._signature.validate, members_of(given) or args)
            args = parsed.judged
            handler = replace(handler, run=lambda stored: self._function(**parsed.to_run(stored)))
        except ValidationError as error:
            refusal = refusal_of(error)
        find, paths = self._options.facts, self._options.paths
        found = await api.io.invoke(lambda: find(to_object(args)), False) if find else None
        proposal = {
            "toolsSeen": context.pop("tools_seen", None),
            **context,
            "tool": self.tool,
            "args": args,
            "schema": self.schema,
            "facts": {**(options.get("facts") or {}), **(found or {})} or None,
            "paths": paths and paths(args),
        }
        name = str(uuid.uuid4() if key is None else key)
        if refusal is None:
            return await self._follower.call(api, proposal, name, handler, wait, paths)
        return Outcome.of(await _refused(api, proposal, name, refusal))


async def _refused(api: Api, proposal: Mapping[str, object], key: str, refusal: str) -> Action:
    """The gate logs the attempt, and nobody is left to approve what cannot run."""
    action = await api.propose({**proposal, "schema": {"not": {}}}, key)
    reason = action.fields.get("reason")
    if action.state in ("pending", "approved"):
        # The gate heeds a schema only from a key that may attest.
        action = await api.cancel(action.id, "The tool refuses its arguments.")
    elif not (isinstance(reason, dict) and reason.get("code") == "invalid_arguments"):
        return action
    message = f"Nothing ran. {refusal} Correct them, and send them as a new call."
    return Action({**action.fields, "message": message})
