import json
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import httpx

from .errors import AskfirstError
from .io import Io
from .values import JsonObject, to_object

Value = TypeVar("Value")

FIRST_PAUSE = 0.05
LONGEST_PAUSE = 2.0


async def retrying(
    io: Io,
    work: Callable[[], Awaitable[Value]],
    for_seconds: float,
    when: Callable[[AskfirstError], bool],
) -> Value:
    """Repeats `work`, which must be idempotent, with growing and jittered pauses."""
    deadline, backoff = None, FIRST_PAUSE
    while True:
        try:
            return await work()
        except AskfirstError as error:
            deadline = deadline or time.monotonic() + for_seconds
            pause = (error.retry_after or 0) + backoff * random.uniform(0.5, 1)
            if not when(error) or time.monotonic() + pause > deadline:
                raise
        await io.sleep(pause)
        backoff = min(backoff * 2, LONGEST_PAUSE)


def may_use_proxy(url: httpx.URL) -> bool:
    """A proxy of the environment could not reach this machine's gate, and would see the key."""
    return not re.fullmatch(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?", url.host)


@dataclass(frozen=True, repr=False)
class Transport:
    """Requests to one gate. Redirects are not followed, so the key goes to one place."""

    io: Io
    url: httpx.URL
    key: str
    timeout: float
    retry_for: float

    async def get(self, path: str, query: Mapping[str, object], hold: float = 0) -> JsonObject:
        params = httpx.QueryParams()
        for name, given in query.items():
            for value in given if isinstance(given, list) else [given]:
                params = params if value is None else params.add(name, str(value))
        return await self._send(self._request("GET", path, hold, params), repeatable=True)

    async def post(
        self,
        path: str,
        body: Mapping[str, object],
        *,
        repeatable: bool = False,
        key: str | None = None,
    ) -> JsonObject:
        content = json.dumps(to_object(body, "request"), ensure_ascii=False).encode()
        return await self._send(self._request("POST", path, 0, None, content, key), repeatable)

    def _request(
        self,
        method: str,
        path: str,
        hold: float,
        params: httpx.QueryParams | None,
        content: bytes | None = None,
        key: str | None = None,
    ) -> httpx.Request:
        headers = {b"authorization": f"Bearer {self.key}".encode()}
        headers[b"content-type"] = b"application/json"
        if key is not None:
            # HTTP drops the spaces around a value, which would make two keys one.
            if not isinstance(key, str) or re.search(r"[\x00-\x1f\x7f-\x9f]|^ | $|^$", key):
                problem = "give some text, with no control characters and no space at either end"
                raise AskfirstError("invalid_request", f"key: {problem}")
            headers[b"idempotency-key"] = key.encode()
        return httpx.Request(
            method,
            str(self.url).rstrip("/") + path,
            params=params,
            headers=headers,
            content=content,
            extensions={"timeout": httpx.Timeout(self.timeout + hold).as_dict()},
        )

    async def _send(self, request: httpx.Request, repeatable: bool) -> JsonObject:
        return await retrying(
            self.io,
            lambda: self._exchange(request),
            self.retry_for,
            lambda error: error.is_transient if repeatable else error.was_turned_away,
        )

    async def _exchange(self, request: httpx.Request) -> JsonObject:
        site = f"{self.url.scheme}://{self.url.netloc.decode()}"
        try:
            reply = await self.io.send(request)
        except httpx.HTTPError as error:
            message = f"The gate at {site} cannot be reached ({type(error).__name__})."
            raise AskfirstError("unreachable", message) from error
        try:
            body = {} if reply.status_code == 204 else reply.json()
        except ValueError:
            body = None
        if reply.is_success and isinstance(body, dict):
            return body
        raise _fault_in(site, reply, body if isinstance(body, dict) else {})


def _fault_in(site: str, reply: httpx.Response, problem: JsonObject) -> AskfirstError:
    after = reply.headers.get("retry-after", "")
    retry_after = float(after) if after.isdecimal() else None
    if (
        reply.headers.get("content-type", "").startswith("application/problem")
        and "code" in problem
    ):
        return AskfirstError(str(problem["code"]), str(problem.get("detail")), retry_after)
    if reply.status_code == 413:
        message = f"A proxy in front of {site} refused the request as too large."
        return AskfirstError("too_large", message)
    message = f"{site} answered with HTTP {reply.status_code}, and not as a gate does."
    return AskfirstError("unreachable", message, retry_after)
