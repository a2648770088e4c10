"""The adapter uses the SDK's internals, some of which could change without an error."""

import asyncio
import functools
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from agents import Agent, RunState, function_tool
from agents.tool_context import ToolContext
from pydantic import AfterValidator

from ...errors import AskfirstError
from . import UNKNOWN_SDK
from .parsing import Parser
from .runs import Reading, remembered


class _Ran(Exception):
    pass


@functools.cache
def require_known_sdk() -> None:
    # The caller's thread may have a loop already.
    with ThreadPoolExecutor(1) as thread:
        error = thread.submit(lambda: asyncio.run(_try_internals())).exception()
    if error:
        raise AskfirstError("invalid_request", UNKNOWN_SDK) from error


async def _try_internals() -> None:
    @function_tool
    async def trial(count: Annotated[int, AfterValidator(lambda count: count + 1)]) -> None:
        raise _Ran(count)

    parser = Parser(trial)
    values = parser.validate({"count": 0})
    context: ToolContext[object] = ToolContext(
        None, tool_name=trial.name, tool_call_id="trial", tool_arguments="{}"
    )
    try:
        await parser.run(context, values)
    except _Ran as ran:
        if (values, ran.args) != ({"count": 1}, (1,)):
            raise RuntimeError("A tool would not get the values that were judged.") from None
    else:
        raise RuntimeError("A tool's error would pass for its result.")

    agent: Agent[object] = Agent(name="Trial")
    Reading(agent, RunState(context, "", agent), {}).paused("slot", "action")
    if remembered(context, "slot") != "action":
        raise RuntimeError("A paused run would forget its actions.")
