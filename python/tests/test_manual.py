import ast
import re
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf8")


@pytest.mark.parametrize("snippet", re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL))
def test_a_snippet_parses_and_imports_what_exists(snippet):
    for statement in ast.parse(snippet).body:
        if isinstance(statement, ast.ImportFrom):
            exec(ast.unparse(statement), {})
