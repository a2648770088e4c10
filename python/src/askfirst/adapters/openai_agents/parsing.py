"""A function tool's own reading of its arguments, apart from running it."""

import inspect
import json
from collections.abc import Mapping
from dataclasses import replace

from agents import FunctionTool
from agents.function_schema import FuncSchema
from agents.tool import invoke_function_tool
from agents.tool_context import ToolContext

from ...arguments import Values
from ...values import Json, to_object


class Parser:
    def __init__(self, tool: FunctionTool) -> None:
        self._tool = tool
        prepare = getattr(tool.on_invoke_tool, "prepare_arguments", None)
        self._blank = prepare("{}", tool.name) if prepare else None
        self._function: FuncSchema | None = None
        if self._blank:
            self._function = inspect.getclosurevars(self._blank.owner).nonlocals["schema"]
        self.schema = None if self._function else tool.params_json_schema
        """For the gate to check, if the tool was made by hand and so has no validators."""

    def validate(self, args: Values) -> Values:
        if self._function:
            return dict(self._function.params_pydantic_model(**args))
        whole = self._tool.params_json_schema
        return to_object(_with_defaults(to_object(args), whole, whole))

    async def run(self, context: ToolContext[object], values: Values) -> object:
        """Runs the tool on these very values, within its time-out."""
        text = json.dumps(to_object(values))
        if self._function and self._blank:
            parsed = self._function.params_pydantic_model.model_construct()
            vars(parsed).update(values)
            args, named = self._function.to_call_args(parsed)
            prepared = replace(self._blank, arguments=text, args=args, kwargs=named)
            context._function_tool_arguments = prepared
        return await invoke_function_tool(function_tool=self._tool, context=context, arguments=text)


def _with_defaults(value: Json, schema: object, root: Mapping[str, object]) -> Json:
    if not isinstance(schema, Mapping):
        return value
    if "$ref" in schema:
        known = root.get("$defs")
        named = known.get(schema["$ref"].rpartition("/")[2]) if isinstance(known, Mapping) else None
        return _with_defaults(value, named, root)
    for option in schema.get("anyOf", []):
        value = _with_defaults(value, option, root)
    if isinstance(value, list):
        return [_with_defaults(item, schema.get("items"), root) for item in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", {})
    defaults = {n: f["default"] for n, f in fields.items() if f.get("default") is not None}
    return {n: _with_defaults(v, fields.get(n), root) for n, v in {**defaults, **value}.items()}
