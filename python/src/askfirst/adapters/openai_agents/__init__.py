"""OpenAI Agents. A held call is one of the result's `interruptions`."""

from .resuming import history_of, resume
from .tools import gate_tools

__all__ = ["gate_tools", "history_of", "resume"]
