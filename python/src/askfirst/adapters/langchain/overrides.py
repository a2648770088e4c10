"""The check for a tool class with an `invoke` or `run` of its own, which may skip LangChain's."""

import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool

from ...api import Api
from ...errors import NoEffectError
from ...io import finish
from .messages import Output
from .tools import Way

ENTRIES = ("invoke", "ainvoke", "run", "arun")


def tool_to_hand_on(way: Way, tool: BaseTool) -> BaseTool:
    """The tool, or a copy that calls it only once, and only with the call that was granted."""
    if all(_is_langchains(getattr(tool, name)) for name in ENTRIES):
        return tool
    refusal = (
        f"Middleware after the gate changed a call of {tool.name}, whose class has its own "
        "`invoke` or `run`, so that call did not run. List that middleware before GateMiddleware."
    )
    lock = threading.Lock()
    ran: Future[Output] = Future()

    async def once(
        api: Api, call: ToolCall, start: Callable[[], Output | Awaitable[Output]]
    ) -> Output:
        is_changed = not way.is_as_handed(call["args"])
        with lock:
            is_first = not (ran.running() or ran.done())
            if is_first and is_changed:
                raise NoEffectError(refusal)
            if is_first:
                way.passage.require_open()
                ran.set_running_or_notify_cancel()
        if is_changed:
            return ToolMessage(refusal, name=tool.name, tool_call_id=call["id"], status="error")
        if not is_first:
            return await api.io.invoke(ran.result, False)
        try:
            ran.set_result(await api.io.invoke(start, True))
        except BaseException as error:
            ran.set_exception(error)
        way.passage.note_run(ran)
        return ran.result()

    def invoke(call: ToolCall, config: RunnableConfig | None = None) -> object:
        return finish(once(way.client.blocking, call, lambda: tool.invoke(call, config)))

    def ainvoke(call: ToolCall, config: RunnableConfig | None = None) -> Awaitable[object]:
        return once(way.client.aio, call, lambda: tool.ainvoke(call, config))

    copy = tool.model_copy()
    vars(copy).update(invoke=invoke, ainvoke=ainvoke)
    return copy


def _is_langchains(method: object) -> bool:
    return method.__module__.startswith("langchain_core.")
