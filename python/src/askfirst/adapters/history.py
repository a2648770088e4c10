"""What the gate is told of a conversation, and how a call is told from earlier ones."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from ..values import sha256

UNKNOWN_SOURCE = "(text of unknown origin)"
"""No policy declares it, so it makes a run untrusted and private."""

# Each is a little past what the gate keeps, so that it knows when something is left out.
MOST_TOOLS = 501
LONGEST_MESSAGE = 200_002
MOST_CHARACTERS = 300_000
MOST_MESSAGES = 1000

NOTE = "[askfirst]"
"""Starts the user message that tells the model of a held call's end."""

NOT_THE_USERS = re.compile(
    r"""\W{0,10}(?:(?:here\ is|here's|this\ is)\ (?:a|the)\ summary\ of
    | summary(?:\ of\ (?:\w+\ ){0,3}(?:conversation|messages|chat)|\ so\ far|\W{0,3}[:>\]\n])
    | (?:(?:previous|earlier|prior)\ )?(?:conversation|context|chat|history)
      [\ _-](?:summary|history|so\ far)
    | this\ session\ is\ being\ continued
    | (?:task-notification|teammate-message|system-reminder)\b
    | (?:tool|function)[\ _-](?:results?|responses?|outputs?)\b | observation:)""",
    re.IGNORECASE | re.VERBOSE,
)
"""How frameworks and their recipes begin a summary or an output that they file as the user's."""


@dataclass(frozen=True)
class Said:
    text: str


@dataclass(frozen=True)
class Read:
    tool: str | None = None
    call: str | None = None
    """The id of the call whose output it is."""
    output: object = None


Heard = Said | Read

not_run: deque[tuple[str | None, str]] = deque(maxlen=10_000)
"""Each tool and notice by which this process said that nothing ran. Any output could mimic one."""


def told_of(history: Sequence[Heard]) -> dict[str, object]:
    request: list[str] = []
    tools: dict[str, None] = {}
    room, notices = MOST_CHARACTERS, set(not_run.copy())
    for step in reversed(history):
        if isinstance(step, Read):
            if isinstance(step.output, str) and (step.tool, step.output) in notices:
                continue
            is_name = step.tool and len(step.tool) <= 200 and step.tool.isprintable()
            tools[step.tool if step.tool and is_name else UNKNOWN_SOURCE] = None
        elif NOT_THE_USERS.match(step.text[:200]):
            tools[UNKNOWN_SOURCE] = None
        elif room > 0 and len(request) < MOST_MESSAGES and not step.text.startswith(NOTE):
            request.append(step.text[:LONGEST_MESSAGE].encode(errors="replace").decode())
            room -= len(request[-1])
    return {"request": request[::-1] or None, "toolsSeen": list(tools)[:MOST_TOOLS] or None}


def with_request(history: Sequence[Heard], request: Sequence[str]) -> list[Heard]:
    """Only these are the user's words. Any other message is of unknown origin."""
    others = (
        step if isinstance(step, Read) else Read()
        for step in history
        if isinstance(step, Read) or not (step.text in request or step.text.startswith(NOTE))
    )
    return [*map(Said, request), *others]


def is_random(id: str) -> bool:
    """Some providers number their calls afresh, as in `call_0`."""
    words = re.findall(r"[A-Za-z\d]{16,}", id.replace("-", ""))
    return any(re.search(r"\d", word) and re.search("[A-Za-z]", word) for word in words)


def turn_of(id: str, history: Sequence[Heard]) -> str:
    """A random id needs no help, so its call is found again after the history has been trimmed."""
    if is_random(id):
        return str(sum(isinstance(step, Read) and step.call == id for step in history))
    return sha256(ascii([step.text if isinstance(step, Said) else step.call for step in history]))
