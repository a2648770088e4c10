"""LangChain and LangGraph. A held call interrupts the graph."""

from .middleware import GateMiddleware
from .resuming import aafter_held, after_held, aresume, resume

__all__ = ["GateMiddleware", "aafter_held", "after_held", "aresume", "resume"]
