"""The routes that an agent, an executor and a reviewer use."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from .action import Action
from .errors import AskfirstError
from .transport import Transport
from .values import Duration, Json, JsonObject, seconds

LONG_POLL = 25.0
"""Under the idle time-outs of common proxies and load balancers."""
PAUSE_BETWEEN_POLLS = 0.05


@dataclass(frozen=True, repr=False)
class Claimed:
    action: Action
    grant: str
    attempt: str

    @staticmethod
    def of(action: Json, grant: Json, attempt: str) -> "Claimed":
        running = Action(action if isinstance(action, dict) else {})
        if not isinstance(grant, str) or running.state != "running":
            raise AskfirstError("unreachable", "The reply is not one that a gate gives.")
        return Claimed(running, grant, attempt)


def _path(id: str, verb: str = "") -> str:
    return f"/v1/actions/{quote(id, safe='').replace('.', '%2E')}{verb and '/'}{verb}"


class Api:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.io = transport.io

    async def roles(self) -> list[str]:
        roles = (await self.transport.get("/v1/whoami", {})).get("roles")
        if not isinstance(roles, list):
            raise AskfirstError("unreachable", "The reply is not one that a gate gives.")
        return [str(role) for role in roles]

    async def propose(self, proposal: Mapping[str, object], key: str) -> Action:
        """`proposal` has the HTTP API's members. A blocked call is a reply too."""
        return Action(await self.transport.post("/v1/actions", proposal, repeatable=True, key=key))

    async def get(
        self,
        id: str,
        wait: Duration | None = None,
        until: Literal["decided", "ended"] = "decided",
    ) -> Action:
        """A long wait is a series of short ones, and outlasts a restart of the gate."""
        deadline = time.monotonic() + seconds(wait)
        while True:
            hold = round(min(max(deadline - time.monotonic(), 0), LONG_POLL), 3)
            query = {"wait": hold or None, "until": until}
            try:
                action = Action(await self.transport.get(_path(id), query, hold))
                waits = action.is_open if until == "ended" else action.state == "pending"
                if not waits or time.monotonic() >= deadline:
                    return action
            except AskfirstError as error:
                left = deadline - time.monotonic()
                if not error.is_transient or left <= 0:
                    raise
                await self.io.sleep(min(error.retry_after or 0, left))
            await self.io.sleep(PAUSE_BETWEEN_POLLS)

    async def actions(
        self, state: str | None = None, tools: Sequence[str] = (), agent: str | None = None
    ) -> list[Action]:
        """Every page, oldest first."""
        query: dict[str, object] = {"state": state, "tools": list(tools), "agent": agent}
        found: list[Action] = []
        while True:
            page = await self.transport.get("/v1/actions", {**query, "order": "oldest"})
            items = page.get("items")
            if isinstance(items, list):
                found += [Action(item) for item in items if isinstance(item, dict)]
            query["cursor"] = page.get("next")
            if not query["cursor"]:
                return found

    async def claim(self, id: str, attempt: str, paths: object = None) -> Claimed:
        body = {"attempt": attempt, "paths": paths}
        reply = await self.transport.post(_path(id, "claim"), body, repeatable=True)
        return Claimed.of(reply.get("action"), reply.get("grant"), attempt)

    async def heartbeat(self, id: str, attempt: str) -> bool:
        """Whether a person has pressed Stop."""
        reply = await self.transport.post(_path(id, "heartbeat"), {"attempt": attempt})
        return reply.get("stop") is True

    async def report(self, id: str, report: JsonObject) -> Action:
        return Action(await self.transport.post(_path(id, "report"), report, repeatable=True))

    async def cancel(self, id: str, reason: str | None = None) -> Action:
        return Action(await self.transport.post(_path(id, "cancel"), {"reason": reason}))

    async def stop(self, id: str, reason: str | None = None) -> None:
        await self.transport.post(_path(id, "stop"), {"reason": reason})

    async def approve(self, id: str, revision: int, reason: str | None = None) -> Action:
        body = {"revision": revision, "reason": reason}
        return Action(await self.transport.post(_path(id, "approve"), body))

    async def reject(self, id: str, revision: int, reason: str | None = None) -> Action:
        body = {"revision": revision, "reason": reason}
        return Action(await self.transport.post(_path(id, "reject"), body))

    async def edit(self, id: str, revision: int, args: object) -> Action:
        body = {"revision": revision, "args": args}
        return Action(await self.transport.post(_path(id, "edit"), body))
