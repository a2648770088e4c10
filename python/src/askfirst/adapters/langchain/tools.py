"""The check at the tool itself.

Later middleware can hand the agent another call or another tool, and LangChain has no hook between
the last middleware and the tool. So every tool looks for a passage, and finds one only on a gated
call's way.
"""

import contextlib
import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Literal, TypeGuard

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError, create_model

from ...api import Api
from ...arguments import Arguments, Validate, Values, is_same
from ...client import Client
from ...errors import AskfirstError
from ...io import finish
from ...values import Json
from ..calls import Notice
from ..defaults import with_defaults
from ..passage import Passage
from .messages import Output, output_for

KEY = "__askfirst"
_own_parse = BaseTool._to_args_and_kwargs


class _Judged(dict[str, object]):
    """A tool's input, with the values that its function is to get without another parse."""

    parsed: Values


@dataclass
class Way:
    """A call that is on its way through the later middleware."""

    client: Client
    passage: Passage[Output]
    tool: BaseTool | None
    arguments: Arguments
    handed: Json = None
    """The input that the later middleware was given."""

    @contextlib.contextmanager
    def marked(self, config: RunnableConfig) -> Iterator[None]:
        # The config reaches a tool that middleware runs in a thread of its own.
        config["configurable"] = {**config.get("configurable", {}), KEY: self}
        with _within(self):
            yield

    def is_as_handed(self, given: Values) -> bool:
        hidden = _hidden_in(self.tool) if self.tool else set()
        return is_same(self.handed, {name: given[name] for name in given.keys() - hidden})

    async def arrive(
        self,
        api: Api,
        tool: BaseTool,
        given: Values,
        id: str | None,
        run: Callable[[_Judged], object],
    ) -> object:
        passage, hidden = self.passage, _hidden_in(tool)
        shown = {name: value for name, value in given.items() if name not in hidden}
        injected = {name: value for name, value in given.items() if name in hidden}

        def validate(args: Values) -> Values:
            values = _parsed(tool, {**args, **injected}, id)
            injected.update({name: values[name] for name in hidden & values.keys()})
            return {name: value for name, value in values.items() if name not in hidden}

        def start(values: Values) -> Output:
            input = _Judged(given)
            input.parsed = {**values, **injected}
            return run(input)  # type: ignore[return-value]

        stored = passage.granted
        may_be_granted = stored is not None and tool.name == passage.call.tool
        try:
            is_as_handed = may_be_granted and tool is self.tool and self.is_as_handed(given)
            arguments = (
                self.arguments if is_as_handed and not hidden else Arguments(validate, shown)
            )
        except (ValueError, AskfirstError):
            passage.is_changed = True
            raise
        if is_as_handed:
            # Only now are there injected values, so the tool's whole schema may make more of it.
            first, now = self.arguments.judged, arguments.judged
            is_edited = self.handed != self.arguments.sent
            is_as_handed = is_edited or all(is_same(first.get(n), now.get(n)) for n in shown)
        if is_as_handed or (may_be_granted and is_same(stored, arguments.judged)):
            return await passage.spend(api, lambda: start(arguments.to_run(stored)))

        def run_changed(granted: Json) -> Output:
            return start(arguments.to_run(granted))

        call = replace(passage.call, tool=tool.name, args=arguments.judged, sent=arguments.sent)
        ending = await passage.judge(api, call, run_changed)
        if id is None:
            return str(ending) if isinstance(ending, Notice) else ending.result
        return output_for(tool.name, id, ending)


_way: ContextVar[Way | Literal["inside"] | None] = ContextVar("askfirst way", default=None)


@contextlib.contextmanager
def _within(way: Way | Literal["inside"]) -> Iterator[None]:
    token = _way.set(way)
    try:
        yield
    finally:
        _way.reset(token)


def _parsed(tool: BaseTool, args: Values, id: str | None) -> Values:
    """With the defaults that LangChain leaves to a tool whose schema is no model."""
    values = _own_parse(tool, dict(args), id)[1]
    if isinstance(tool.args_schema, dict):
        return with_defaults(values, tool.args_schema)
    if tool.args_schema is None:
        for name, each in inspect.signature(tool._run).parameters.items():
            if each.default is not each.empty and each.default is not None and name in tool.args:
                values.setdefault(name, each.default)
    return values


def _hidden_in(tool: BaseTool) -> set[str]:
    """The arguments that the host injects, which the model is not shown."""
    whole, shown = tool.args_schema, tool.tool_call_schema
    fields = [getattr(each, "model_fields", {}).keys() for each in (whole, shown)]
    return {*(fields[0] - fields[1]), *tool._injected_args_keys}


def validator_of(tool: BaseTool | None, id: str) -> Validate:
    """As far as it can be known before the injected values are."""
    if tool is None:
        return lambda args: args
    whole, shown, hidden = tool.args_schema, tool.tool_call_schema, frozenset(_hidden_in(tool))
    if not (hidden and _is_model(whole) and _is_model(shown)):
        return lambda args: _parsed(tool, args, id)

    def validate(args: Values) -> Values:
        given = {name: value for name, value in args.items() if name not in hidden}
        try:
            model = _without(whole, hidden).model_validate(given)
        except Exception as error:
            if isinstance(error, ValidationError) and all(e["loc"] for e in error.errors()):
                raise
            # A validator of the whole may need an injected value. It has its say at the tool.
            model = shown.model_validate(given)
        return {name: value for name, value in model if name not in hidden}

    return validate


def _is_model(schema: object) -> TypeGuard[type[BaseModel]]:
    return isinstance(schema, type) and issubclass(schema, BaseModel)


@functools.lru_cache(maxsize=1000)
def _without(schema: type[BaseModel], hidden: frozenset[str]) -> type[BaseModel]:
    """With its validators, which the schema that the model is shown has lost."""
    make: Callable[..., type[BaseModel]] = create_model
    optional = dict.fromkeys(hidden & schema.model_fields.keys(), (object, None))
    return make(schema.__name__, __base__=schema, **optional)


def _way_to(tool: BaseTool, options: Mapping[str, object]) -> Way | None:
    config = options.get("config")
    settings = config.get("configurable", {}) if isinstance(config, Mapping) else {}
    way = _way.get() or settings.get(KEY)
    if not isinstance(way, Way):
        return None
    is_call = options.get("tool_call_id") is not None or tool.name == way.passage.call.tool
    return way if is_call else None


def _named(tool: BaseTool, input: Values | str) -> Values:
    return {next(iter(tool.args)): input} if isinstance(input, str) else input


@functools.cache
def watch_tools() -> None:
    own_run: Callable[..., object] = BaseTool.run
    own_arun: Callable[..., Awaitable[object]] = BaseTool.arun

    def run(tool: BaseTool, tool_input: Values | str, *more: object, **options: object) -> object:
        if not (way := _way_to(tool, options)):
            return own_run(tool, tool_input, *more, **options)

        def start(judged: _Judged) -> object:
            with _within("inside"):
                return own_run(tool, judged, *more, **options)

        given, id = _named(tool, tool_input), options.get("tool_call_id")
        return finish(way.arrive(way.client.blocking, tool, given, id, start))  # type: ignore[arg-type]

    async def arun(
        tool: BaseTool, tool_input: Values | str, *more: object, **options: object
    ) -> object:
        if not (way := _way_to(tool, options)):
            return await own_arun(tool, tool_input, *more, **options)

        async def start(judged: _Judged) -> object:
            with _within("inside"):
                return await own_arun(tool, judged, *more, **options)

        given, id = _named(tool, tool_input), options.get("tool_call_id")
        return await way.arrive(way.client.aio, tool, given, id, start)  # type: ignore[arg-type]

    def parse(
        tool: BaseTool, tool_input: str | dict[str, object], tool_call_id: str | None
    ) -> object:
        if isinstance(tool_input, _Judged):
            return (), dict(tool_input.parsed)
        return _own_parse(tool, tool_input, tool_call_id)

    for name, method in (("run", run), ("arun", arun), ("_to_args_and_kwargs", parse)):
        setattr(BaseTool, name, functools.wraps(getattr(BaseTool, name))(method))
