"""A function tool's own reading of its arguments, apart from running it."""

import copy
import inspect
import json
from dataclasses import replace

from agents import FunctionTool
from agents.function_schema import FuncSchema
from agents.tool import invoke_function_tool, set_function_tool_failure_error_function
from agents.tool_context import ToolContext

from ...arguments import Values
from ...values import to_object
from ..defaults import with_defaults


class Parser:
    def __init__(self, tool: FunctionTool) -> None:
        # Its own words for an error or a time-out would pass for a result.
        self._tool = set_function_tool_failure_error_function(copy.copy(tool), None)
        self._tool.timeout_behavior = "raise_exception"
        prepare = getattr(tool.on_invoke_tool, "prepare_arguments", None)
        self._blank = prepare("{}", tool.name) if prepare else None
        self._function: FuncSchema | None = None
        if self._blank:
            self._function = inspect.getclosurevars(self._blank.owner).nonlocals["schema"]
        self.schema = None if self._function else tool.params_json_schema
        """For the gate to check, if the tool was made by hand and so has no validators."""

    def validate(self, args: Values) -> Values:
        if self._function:
            # Without `iter`, a parameter named `keys` would be taken for a mapping's method.
            return dict(iter(self._function.params_pydantic_model(**args)))
        return to_object(with_defaults(args, self._tool.params_json_schema))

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
