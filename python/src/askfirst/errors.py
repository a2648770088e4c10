class AskfirstError(Exception):
    """A fault, with one of the HTTP API's codes. A decision is an outcome, and is never raised."""

    def __init__(self, code: str, message: str, retry_after: float | None = None) -> None:
        super().__init__(code, message, retry_after)
        self.code = code
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.message

    @property
    def was_turned_away(self) -> bool:
        """The gate did nothing with the request, so any request may be sent again."""
        return self.code in ("rate_limited", "overloaded")

    @property
    def is_transient(self) -> bool:
        """The same request may succeed later. It may also have taken effect already."""
        passing = self.code in ("unreachable", "store_unavailable", "internal")
        return passing or self.was_turned_away or self.retry_after is not None


class NoEffectError(Exception):
    """Raise this from a tool that certainly had no effect. The agent is shown its message."""
