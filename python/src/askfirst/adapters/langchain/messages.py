"""What the adapter reads from a thread's messages, and what it writes to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from ...action import Outcome
from ..calls import Notice
from ..history import Heard, Read, Said
from ..passage import Framework

Output = ToolMessage | Command[object]


class ToolFailed(Exception):
    """The tool answered with an error, which LangChain had already caught."""


def _check(output: object) -> None:
    if isinstance(output, ToolMessage) and output.status == "error":
        raise ToolFailed(output.text)


def _kept(output: object) -> object:
    if isinstance(output, Command) or (results_in(output) and not isinstance(output, ToolMessage)):
        raise TypeError("A Command is passed on, but not stored.")
    return output.content if isinstance(output, ToolMessage) else output


LANGCHAIN: Framework[Output] = Framework((GraphBubbleUp,), _kept, _check)


def messages_in(state: object) -> list[BaseMessage]:
    listed = state.get("messages") if isinstance(state, Mapping) else state
    found = listed if isinstance(listed, Sequence) else getattr(listed, "messages", [])
    return [each for each in found if isinstance(each, BaseMessage)]


def results_in(output: object) -> list[ToolMessage]:
    """Those in a tool's output, or in what a task wrote."""
    if isinstance(output, Command):
        return results_in(output.update)
    if isinstance(output, Mapping):
        return results_in(output.get("messages"))
    if isinstance(output, list):
        return [message for each in output for message in results_in(each)]
    return [output] if isinstance(output, ToolMessage) else []


def output_for(name: str, id: str, ending: Outcome[Output] | Notice) -> Output:
    if not isinstance(ending, Notice):
        if ending.ran_here:
            return ending.result  # type: ignore[return-value]
        return ToolMessage(ending.result, name=name, tool_call_id=id)  # type: ignore[arg-type]
    outcome = ending.outcome
    has_run = bool(outcome and outcome.state == "succeeded")
    own = [each for each in results_in(outcome and outcome.result) if each.tool_call_id == id]
    if outcome and own:
        # It ran as edited. Its artifact, or its Command's other updates, still count.
        own[0].content = str(Notice({**ending.fields, "result": own[0].content}))  # type: ignore[dict-item]
        return outcome.result  # type: ignore[return-value]
    status = "success" if has_run else "error"
    return ToolMessage(str(ending), name=name, tool_call_id=id, status=status)


@dataclass(frozen=True)
class MadeCall:
    call: ToolCall
    at: int
    """Where the message that made it is."""
    slot: str
    """The id of its result, which so takes the place of a message that said "held"."""
    result: ToolMessage | None


def calls_in(messages: Sequence[BaseMessage]) -> Iterator[MadeCall]:
    for at, turn in enumerate(messages):
        if not (isinstance(turn, AIMessage) and turn.tool_calls):
            continue
        results: dict[str | None, ToolMessage] = {}
        for later in range(at + 1, len(messages)):
            message = messages[later]
            if isinstance(message, AIMessage):
                break
            if isinstance(message, ToolMessage):
                results[message.tool_call_id] = message
        for call in turn.tool_calls:
            yield MadeCall(call, at, f"askfirst:{turn.id}:{call['id']}", results.get(call["id"]))


def made_call(messages: Sequence[BaseMessage], id: str) -> MadeCall | None:
    """The latest under that id."""
    return {each.call["id"]: each for each in calls_in(messages)}.get(id)


def history_of(messages: Sequence[BaseMessage], made: MadeCall | None) -> list[Heard]:
    """Up to the message that made the call."""
    heard: list[Heard] = [] if made else [Read()]
    for message in messages[: made.at + 1] if made else messages:
        if isinstance(message, AIMessage):
            if any("server_tool" in block["type"] for block in message.content_blocks):
                heard.append(Read())
        elif isinstance(message, ToolMessage):
            heard.append(Read(message.name, message.tool_call_id, message.content))
        elif isinstance(message, HumanMessage):
            is_own = not message.name and "lc_source" not in message.additional_kwargs
            heard.append(Said(message.text) if is_own else Read())
            if any(block["type"] != "text" for block in message.content_blocks):
                heard.append(Read())
    return heard
