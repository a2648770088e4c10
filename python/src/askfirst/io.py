"""Each rule of the client is written once, as a coroutine, and runs with or without a loop."""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Protocol, TypeVar

import httpx

Value = TypeVar("Value")


class Io(Protocol):
    async def send(self, request: httpx.Request) -> httpx.Response: ...

    async def sleep(self, seconds: float) -> None: ...

    async def invoke(self, work: Callable[[], Value | Awaitable[Value]], is_async: bool) -> Value:
        """Calls the user's function, whichever kind it is."""

    async def see_through(self, work: Callable[[], Value]) -> Value:
        """Does blocking work to its end, even if the task that waits for it is cancelled."""


class Blocking:
    """Its coroutines never suspend, so `finish` can run them in the caller's thread."""

    def __init__(self, open_http: Callable[[], httpx.Client]) -> None:
        self._open_http = open_http
        # After a fork, two processes on one connection would read each other's replies.
        self._http = {os.getpid(): open_http()}

    async def send(self, request: httpx.Request) -> httpx.Response:
        http = self._http.get(os.getpid()) or self._http.setdefault(os.getpid(), self._open_http())
        return http.send(request)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def invoke(self, work: Callable[[], Value | Awaitable[Value]], is_async: bool) -> Value:
        value = work()
        return asyncio.run(_awaited(value)) if inspect.isawaitable(value) else value

    async def see_through(self, work: Callable[[], Value]) -> Value:
        return work()


class OnLoop:
    def __init__(self, open_http: Callable[[], httpx.AsyncClient]) -> None:
        self._open_http = open_http
        # A connection belongs to the loop that opened it.
        self._http: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}

    async def send(self, request: httpx.Request) -> httpx.Response:
        loop = asyncio.get_running_loop()
        if loop not in self._http:
            for ended in [each for each in list(self._http) if each.is_closed()]:
                self._http.pop(ended, None)
            self._http[loop] = self._open_http()
        return await self._http[loop].send(request)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def invoke(self, work: Callable[[], Value | Awaitable[Value]], is_async: bool) -> Value:
        value = work() if is_async else await asyncio.to_thread(work)
        return await _awaited(value)

    async def see_through(self, work: Callable[[], Value]) -> Value:
        end: Future[Value] = Future()
        end.set_running_or_notify_cancel()
        threading.Thread(target=into, args=(end, work), name="askfirst report").start()
        return await asyncio.wrap_future(end)


def into(end: Future[Value], work: Callable[[], Value]) -> None:
    try:
        end.set_result(work())
    except BaseException as error:
        end.set_exception(error)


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
