import contextlib
import re
import ssl
from collections.abc import Awaitable, Callable, Coroutine
from typing import Concatenate, ParamSpec, TypeVar, overload

import httpx

from .api import Api
from .errors import AskfirstError
from .follow import Follower
from .guard import FindFacts, Guarded, GuardOptions
from .io import Blocking, OnLoop, finish
from .run import Runner
from .transport import Transport, may_use_proxy
from .values import Duration, Json, seconds

Params = ParamSpec("Params")
Result = TypeVar("Result")


def _blocking(
    method: Callable[Concatenate[Api, Params], Coroutine[object, None, Result]],
) -> Callable[Concatenate["Client", Params], Result]:
    def call(self: "Client", /, *args: Params.args, **named: Params.kwargs) -> Result:
        return finish(method(self.blocking, *args, **named))

    call.__doc__ = method.__doc__
    return call


class Decorator:
    def __init__(self, client: "Client", tool: str | None, options: GuardOptions) -> None:
        self._client, self._tool, self._options = client, tool, options

    @overload
    def __call__(
        self, function: Callable[Params, Awaitable[Result]]
    ) -> Guarded[Params, Result]: ...

    @overload
    def __call__(self, function: Callable[Params, Result]) -> Guarded[Params, Result]: ...

    def __call__(
        self, function: Callable[Params, Result | Awaitable[Result]]
    ) -> Guarded[Params, Result]:
        tool, client = self._tool or getattr(function, "__name__", None), self._client
        if not tool:
            raise AskfirstError("invalid_request", 'Name the tool, as in agent.guard("name").')
        return Guarded(tool, function, self._options, client.follower, client.aio)


class Client:
    """Its methods block. `aio` has the same ones as coroutines."""

    def __init__(self, runner: Runner, aio: Api) -> None:
        self.blocking = runner.blocking
        self.aio = aio
        self.follower = Follower(runner)

    def guard(
        self,
        tool: str | None = None,
        *,
        wait: Duration = 0,
        facts: FindFacts | None = None,
        paths: Callable[[Json], object] | None = None,
    ) -> Decorator:
        """Puts a function behind the gate, as `tool` or under its own name.

        `facts` looks facts up for a call's arguments, and `paths` resolves its path arguments.
        """
        if not isinstance(tool, str | None):
            raise AskfirstError("invalid_request", 'Write @agent.guard("name") or @agent.guard().')
        return Decorator(self, tool, GuardOptions(seconds(wait), facts, paths))

    propose = _blocking(Api.propose)
    get = _blocking(Api.get)
    actions = _blocking(Api.actions)
    cancel = _blocking(Api.cancel)
    stop = _blocking(Api.stop)
    approve = _blocking(Api.approve)
    reject = _blocking(Api.reject)
    edit = _blocking(Api.edit)


def connect(
    url: str,
    key: str | None,
    *,
    timeout: Duration = 10,
    retry_for: Duration = 2,
    heartbeat: Duration = 1,
    report_for: Duration = 30,
    verify: ssl.SSLContext | None = None,
) -> Client:
    """A client of the gate at `url`. It opens no connection until it is used."""
    gate = httpx.URL()
    with contextlib.suppress(httpx.InvalidURL):
        gate = httpx.URL(str(url).strip())
    if gate.scheme not in ("http", "https") or not gate.host:
        raise AskfirstError("invalid_request", "url: give the gate's http:// or https:// address")
    # A key that was read from a file ends in a newline.
    secret = (key or "").strip()
    if not re.fullmatch("[!-~]+", secret):
        raise AskfirstError("unauthorized", "key: give an API key or a personal token")
    trust_env = may_use_proxy(gate)
    context = verify or httpx.create_ssl_context()
    limits = httpx.Limits(max_connections=None)
    ways = (
        Blocking(lambda: httpx.Client(verify=context, trust_env=trust_env, limits=limits)),
        OnLoop(lambda: httpx.AsyncClient(verify=context, trust_env=trust_env, limits=limits)),
    )
    times = seconds(timeout, "timeout"), seconds(retry_for, "retry_for")
    blocking, aio = (Api(Transport(io, gate, secret, *times)) for io in ways)
    runner = Runner(blocking, seconds(heartbeat, "heartbeat"), seconds(report_for, "report_for"))
    return Client(runner, aio)
