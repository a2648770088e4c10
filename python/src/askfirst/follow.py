"""One call, from its proposal to its outcome."""

import time
import uuid
from collections.abc import Callable, Mapping
from typing import TypeVar

from .action import Action, Outcome
from .api import Api, Claimed
from .errors import AskfirstError
from .run import Handler, Runner
from .values import Json

Result = TypeVar("Result")


class Follower:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        # Asked once, so that a key that only proposes leaves no refused claims in the audit log.
        self._is_executor: bool | None = None
        self._others_tools: set[object] = set()

    async def call(
        self,
        api: Api,
        proposal: Mapping[str, object],
        key: str,
        handler: Handler[Result],
        wait: float,
        paths: Callable[[Json], object] | None = None,
    ) -> Outcome[Result]:
        deadline = time.monotonic() + wait
        attempt = str(uuid.uuid4())
        action, may_claim = await self._propose(api, proposal, key, attempt)
        if may_claim and "grant" in action.fields:
            fields = dict(action.fields)
            grant = fields.pop("grant")
            return await self.runner.run(api, Claimed.of(fields, grant, attempt), handler)

        while action.is_open:
            if action.state == "approved" and may_claim:
                try:
                    claim = await api.claim(action.id, attempt, paths and paths(action.args))
                except AskfirstError as error:
                    if error.code not in ("wrong_state", "frozen"):
                        raise
                else:
                    return await self.runner.run(api, claim, handler)
                action = await api.get(action.id)
                # Still approved means frozen, and claiming again would only be refused again.
                if action.state == "approved":
                    break
                continue
            before = action
            action = await _wait_for(api, action, deadline - time.monotonic(), may_claim)
            if action.state == before.state:
                break
        return Outcome.of(action)

    async def _propose(
        self, api: Api, proposal: Mapping[str, object], key: str, attempt: str
    ) -> tuple[Action, bool]:
        """With a claim, if the credential may execute that tool."""
        if self._is_executor is None:
            self._is_executor = "executor" in await api.roles()
        if self._is_executor and proposal["tool"] not in self._others_tools:
            try:
                return await api.propose({**proposal, "claim": attempt}, key), True
            except AskfirstError as error:
                if error.code != "forbidden":
                    raise
        action = await api.propose(proposal, key)
        self._others_tools.add(proposal["tool"])
        return action, False


async def _wait_for(api: Api, action: Action, wait: float, may_claim: bool) -> Action:
    if wait <= 0:
        return action
    try:
        decides = action.state == "pending" and may_claim
        return await api.get(action.id, wait, "decided" if decides else "ended")
    except AskfirstError as error:
        # The proposal is stored, so the caller is better served by its id than by a fault.
        if not error.is_transient:
            raise
        return action
