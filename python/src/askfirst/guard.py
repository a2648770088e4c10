import asyncio
import functools
import inspect
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, ParamSpec, TypedDict, TypeVar

from pydantic import ValidationError
from typing_extensions import Unpack

from .action import Outcome
from .api import Api
from .arguments import Signature, judged_form, values_to_run
from .errors import AskfirstError
from .follow import Follower
from .io import finish
from .run import Handler
from .values import Json, JsonObject, seconds, to_object

Params = ParamSpec("Params")
Result = TypeVar("Result")


class CallOptions(TypedDict, total=False):
    key: str
    """The idempotency key, such as the model's tool call id. Without one, every call is new."""
    wait: float | str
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
    facts: Callable[[JsonObject], Mapping[str, object] | None] | None
    paths: Callable[[Json], object] | None


def handler_of(function: Callable[..., Result | Awaitable[Result]]) -> Handler[Result]:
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
        key = str(context.pop("key", None) or uuid.uuid4())
        context.pop("wait", None)
        wait = seconds(options.get("wait", self._options.wait))
        args = self._judged(to_object({} if given is None else given))
        found = self._options.facts and self._options.facts(to_object(args))
        paths = self._options.paths
        proposal = {
            "toolsSeen": context.pop("tools_seen", None),
            **context,
            "tool": self.tool,
            "args": args,
            "schema": self.schema,
            "facts": {**(options.get("facts") or {}), **(found or {})} or None,
            "paths": paths and paths(args),
        }
        return await self._follower.call(api, proposal, key, self._handler, wait, paths)

    def _judged(self, given: JsonObject) -> JsonObject:
        try:
            return judged_form(self._signature.validate(given), given)
        except ValidationError:
            # The gate logs the attempt, and the model gets an outcome. The tool will not run.
            return given
