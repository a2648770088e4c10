"""A client of askfirst, the gate between AI agents and their tools."""

from .action import Action, Outcome
from .client import Client, connect
from .errors import AskfirstError, NoEffectError
from .executor import Executor
from .grants import UsedGrants, UsedGrantsInMemory, VerifiedGrant, verify_grant
from .guard import Guarded
from .run import CurrentCall, current_call

__all__ = [
    "Action",
    "AskfirstError",
    "Client",
    "CurrentCall",
    "Executor",
    "Guarded",
    "NoEffectError",
    "Outcome",
    "UsedGrants",
    "UsedGrantsInMemory",
    "VerifiedGrant",
    "connect",
    "current_call",
    "verify_grant",
]
