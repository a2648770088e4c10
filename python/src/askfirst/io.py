"""Each rule of the client is written once, as a coroutine, and runs with or without a loop."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Protocol, TypeVar
from weakref import WeakKeyDictionary

import httpx

Value = TypeVar("Value")


class Io(Protocol):
    async def send(self, request: httpx.Request) -> httpx.Response: ...

    async def sleep(self, seconds: float) -> None: ...

    async def invoke(self, work: Callable[[], Value | Awaitable[Value]], is_async: bool) -> Value:
        """Calls the user's function, whichever kind it is."""


class Blocking:
    """Its coroutines never suspend, so `finish` can run them in the caller's thread."""

    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    async def send(self, request: httpx.Request) -> httpx.Response:
        return self._http.send(request)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def invoke(self, work: Callable[[], Value | Awaitable[Value]], is_async: bool) -> Value:
        value = work()
        return asyncio.run(_awaited(value)) if inspect.isawaitable(value) else value


class OnLoop:
    def __init__(self, open_http: Callable[[], httpx.AsyncClient]) -> None:
        self._open_http = open_http
        # A connection belongs to the loop that opened it.
        self._http: WeakKeyDictionary[object, httpx.AsyncClient] = WeakKeyDictionary()

    async def send(self, request: httpx.Request) -> httpx.Response:
        loop = asyncio.get_running_loop()
        if loop not in self._http:
            self._http[loop] = self._open_http()
        return await self._http[loop].send(request)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def invoke(self, work: Callable[[], Value | Awaitable[Value]], is_async: bool) -> Value:
        value = work() if is_async else await asyncio.to_thread(work)
        return await _awaited(value)


async def _awaited(value: Value | Awaitable[Value]) -> Value:
    return await value if inspect.isawaitable(value) else value


def finish(work: Coroutine[object, None, Value]) -> Value:
    """Runs a coroutine over `Blocking` to its end."""
    try:
        work.send(None)
    except StopIteration as end:
        value: Value = end.value
        return value
    work.close()
    raise RuntimeError("A blocking call tried to wait for an event loop.")
