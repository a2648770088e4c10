from dataclasses import dataclass, field
from typing import Generic, TypeVar

from .errors import AskfirstError
from .values import Json, JsonObject

Result = TypeVar("Result")


@dataclass(frozen=True)
class Action:
    """One call as the gate holds it. `fields` has all of the HTTP API's members."""

    fields: JsonObject = field(repr=False)

    def __post_init__(self) -> None:
        # A tool runs on such a reply, so a mere success from something else must not pass for one.
        if not all(isinstance(self.fields.get(name), str) for name in ("id", "state", "tool")):
            raise AskfirstError("unreachable", "The reply is not one that a gate gives.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id} {self.tool} {self.state}>"

    @property
    def id(self) -> str:
        return str(self.fields["id"])

    @property
    def state(self) -> str:
        return str(self.fields["state"])

    @property
    def decision(self) -> str:
        """`allow`, `ask`, `block`, or `observe` if it may run only because it is not enforced."""
        return str(self.fields["decision"])

    @property
    def tool(self) -> str:
        return str(self.fields["tool"])

    @property
    def args(self) -> Json:
        return self.fields.get("args")

    @property
    def revision(self) -> int:
        return int(str(self.fields["revision"]))

    @property
    def message(self) -> str:
        """Tells the model what to do next."""
        return str(self.fields["message"])

    @property
    def user_message(self) -> str:
        """Tells the end user what became of the call."""
        return str(self.fields["userMessage"])

    @property
    def is_open(self) -> bool:
        return self.state in ("pending", "approved", "running")

    @property
    def is_harmless(self) -> bool:
        """It scores 0, so a run that fails has certainly had no effect."""
        risk = self.fields.get("risk")
        return isinstance(risk, dict) and not any(risk.values())


@dataclass(frozen=True, repr=False)
class Outcome(Action, Generic[Result]):
    """The action as a guarded call leaves it."""

    result: "Result | Json" = None
    """What the tool returned. If it ran elsewhere or earlier, the JSON that the gate kept."""
    error: BaseException | None = None
    """What the tool raised, if it ran here."""
    report_error: AskfirstError | None = None
    """Set if the tool ran here but the gate could not be told. The gate will show `unknown`."""
    ran_here: bool = False

    @classmethod
    def of(cls, action: Action) -> "Outcome[Result]":
        return cls(action.fields, action.fields.get("result"))
