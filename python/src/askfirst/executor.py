import logging
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from .action import Action, Outcome
from .client import Client
from .errors import AskfirstError
from .guard import handler_of
from .io import finish
from .values import Duration, seconds

log = logging.getLogger("askfirst")

LONGEST_DEFERRAL = 30.0
"""Each refused claim is audited, so an action that cannot be had is tried ever less often."""


class Executor:
    """Claims approved actions of its tools, oldest first, and runs each in a thread."""

    def __init__(
        self,
        client: Client,
        handlers: Mapping[str, Callable[..., object]],
        *,
        concurrency: int = 4,
        poll: Duration = 1,
    ) -> None:
        if not handlers:
            raise AskfirstError("invalid_request", "handlers: name at least one tool")
        self._client = client
        self._handlers = {tool: handler_of(function) for tool, function in handlers.items()}
        self._concurrency = concurrency
        self._poll = seconds(poll, "poll")
        self._stopping = threading.Event()
        self._started: dict[str, Future[Outcome[object] | None]] = {}
        self._deferred: dict[str, tuple[float, float]] = {}

    def run(self) -> None:
        """Until `stop`. Raises if the key is revoked or is no executor's."""
        with ThreadPoolExecutor(self._concurrency, "askfirst") as pool:
            try:
                while not self._stopping.is_set():
                    self._stopping.wait(self._poll + self._look(pool))
            finally:
                self.stop()

    def run_once(self) -> list[Outcome[object]]:
        """Runs what is approved now. Raises if the gate cannot be reached."""
        with ThreadPoolExecutor(self._concurrency, "askfirst") as pool:
            self._start(pool)
        return [outcome for each in self._started.values() if (outcome := each.result())]

    def stop(self) -> None:
        """Claims nothing more. `run` returns when the running tools have reported."""
        self._stopping.set()

    def _look(self, pool: ThreadPoolExecutor) -> float:
        try:
            self._start(pool)
        except AskfirstError as error:
            if error.code in ("unauthorized", "forbidden", "invalid_request"):
                raise
            log.error("%s", error)
            return error.retry_after or 0
        return 0

    def _start(self, pool: ThreadPoolExecutor) -> None:
        if "executor" not in finish(self._client.blocking.roles()):
            raise AskfirstError("forbidden", "An executor needs a key with the executor role.")
        self._started = {id: each for id, each in self._started.items() if not each.done()}
        approved = self._client.actions("approved", list(self._handlers))
        for id in self._deferred.keys() - {action.id for action in approved}:
            self._deferred.pop(id, None)
        for action in approved:
            due, _ = self._deferred.get(action.id, (0, 0))
            if action.id not in self._started and due <= time.monotonic():
                self._started[action.id] = pool.submit(self._run, action)

    def _run(self, action: Action) -> Outcome[object] | None:
        if self._stopping.is_set():
            return None
        api = self._client.blocking
        try:
            claim = finish(api.claim(action.id, str(uuid.uuid4())))
        except AskfirstError as error:
            _, earlier = self._deferred.get(action.id, (0, 0))
            pause = min(earlier * 2 or self._poll, LONGEST_DEFERRAL)
            self._deferred[action.id] = (time.monotonic() + pause, pause)
            if error.code not in ("wrong_state", "frozen"):
                log.error("%s %s: %s", action.tool, action.id, error)
            return None
        outcome = finish(self._client.follower.runner.run(api, claim, self._handlers[action.tool]))
        for fault in filter(None, (outcome.error, outcome.report_error)):
            log.error("%s %s", action.tool, action.id, exc_info=fault)
        return outcome
