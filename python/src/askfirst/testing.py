"""The pytest fixture `askfirst_gate`, which starts a real gate on loopback."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import pytest

from .action import Action
from .client import Client, connect
from .errors import AskfirstError

Answer = Literal["approve", "reject", "ignore"] | Mapping[str, object]
"""A mapping is an edit, with the new arguments."""


def _command() -> list[str]:
    if given := os.environ.get("ASKFIRST_COMMAND"):
        return shlex.split(given)
    folders = [str(each / "node_modules/.bin") for each in (Path.cwd(), *Path.cwd().parents)]
    found = shutil.which("askfirst", path=os.pathsep.join([*folders, os.environ.get("PATH", "")]))
    if not found:
        pytest.fail("The gate was not found. Install it with npm, or set ASKFIRST_COMMAND.")
    return [found]


class Gate:
    """A server with a store of its own, and none of the environment's askfirst settings."""

    def __init__(self, folder: Path, policy: Path, stack: contextlib.ExitStack) -> None:
        self._command = [*_command(), "--data", str(folder / "data"), "--policy", str(policy)]
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("ASKFIRST_")}
        log = folder / "server.log"
        server = subprocess.Popen(
            [*self._command, "serve", "--port", "0"],
            env=self._env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=stack.enter_context(log.open("w")),
        )
        stack.enter_context(server)
        stack.callback(server.kill)
        listening = re.search(r"http://\S+", server.stdout.readline() if server.stdout else "")
        if not listening:
            pytest.fail(f"The gate did not start.\n{log.read_text()}")
        self.url = listening[0]
        self._people: dict[str, Client] = {}

    def run(self, *words: str) -> str:
        """What a command of the command line prints, on this gate's store."""
        ended = subprocess.run([*self._command, *words], env=self._env, capture_output=True)
        if ended.returncode != 0:
            pytest.fail(ended.stderr.decode())
        return ended.stdout.decode().strip()

    def key(self, name: str, roles: Sequence[str] = ("agent", "executor", "attest")) -> str:
        return self.run("keys", "create", name, "--roles", ",".join(roles), "--override", "A test")

    def agent(self, name: str = "agent") -> Client:
        return connect(self.url, self.key(name))

    def reviewer(self, roles: Sequence[str], email: str = "reviewer@example.com") -> Client:
        """A person, who can `approve`, `reject`, `edit` and `stop`."""
        if email not in self._people:
            self.run("people", "add", email, "--roles", ",".join(roles), "--override", "A test")
            self._people[email] = connect(self.url, self.run("people", "token", email))
        return self._people[email]

    @contextlib.contextmanager
    def scripted_reviewer(
        self,
        roles: Sequence[str],
        answer: Answer | Callable[[Action], Answer] = "approve",
        email: str = "reviewer@example.com",
    ) -> Iterator[list[Action]]:
        """Answers each ask once, while the block lasts. Gives the list of those that it saw."""
        person, seen, ended = self.reviewer(roles, email), list[Action](), threading.Event()
        faults: list[BaseException] = []

        def review() -> None:
            try:
                while not ended.wait(0.02):
                    known = {(each.id, each.revision) for each in seen}
                    for ask in person.actions("pending"):
                        if (ask.id, ask.revision) not in known:
                            seen.append(ask)
                            _vote(person, ask, answer(ask) if callable(answer) else answer)
            except BaseException as error:
                faults.append(error)

        thread = threading.Thread(target=review, daemon=True)
        thread.start()
        try:
            yield seen
        finally:
            ended.set()
            thread.join()
        if faults:
            raise faults[0]


def _vote(person: Client, ask: Action, answer: Answer) -> None:
    try:
        if isinstance(answer, Mapping):
            person.edit(ask.id, ask.revision, answer)
        elif answer != "ignore":
            (person.approve if answer == "approve" else person.reject)(ask.id, ask.revision)
    except AskfirstError as error:
        if error.code not in ("wrong_state", "stale_revision"):
            raise


@pytest.fixture(scope="session")
def askfirst_gate(
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Callable[[str | Path | Mapping[str, object]], Gate]]:
    """Call it with a policy's file or document. Each gate lasts until the tests end."""
    with contextlib.ExitStack() as stack:

        def start(policy: str | Path | Mapping[str, object]) -> Gate:
            folder = tmp_path_factory.mktemp("askfirst")
            if isinstance(policy, Mapping):
                (folder / "policy.json").write_text(json.dumps(policy))
                policy = folder / "policy.json"
            return Gate(folder, Path(policy).resolve(), stack)

        yield start
