"""OpenAI Agents. A held call is one of the result's `interruptions`."""

UNKNOWN_SDK = (
    "askfirst needs a version of openai-agents whose internals it knows. "
    'Install one with the extra: pip install "/path/to/askfirst/python[openai-agents]"'
)

try:
    from .resuming import history_of, resume
    from .tools import gate_tools
except ImportError as error:
    raise ImportError(UNKNOWN_SDK) from error

__all__ = ["gate_tools", "history_of", "resume"]
