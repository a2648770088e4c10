import os
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/python"


def test_the_example_runs_what_was_approved_once(askfirst_gate):
    gate = askfirst_gate(EXAMPLE / "askfirst.yaml")
    key = gate.key("python-bot", ["agent", "executor"])
    env = {**os.environ, "ASKFIRST_URL": gate.url, "ASKFIRST_KEY": key}
    command = [sys.executable, EXAMPLE / "agent.py", "call-1"]
    with gate.scripted_reviewer(["finance"], {"customer": "c_88", "amount": 40}) as seen:
        first, again = (subprocess.check_output(command, env=env, text=True) for _ in range(2))
    assert first == f"askfirst approve {seen[0].id}\nRefunded 40 to c_88.\n"
    assert (again, len(seen)) == ("Refunded 40 to c_88.\n", 1)
