"""What every change to the floor shares: a reason, and the revision that the caller saw."""

from typing import Annotated

from msgspec import Meta, Struct

from casino.console.forms.actions import LONGEST_REASON, tidy_reason


class Reasoned(Struct, forbid_unknown_fields=True):
    reason: Annotated[str, Meta(max_length=LONGEST_REASON, min_length=1, pattern=r"\A[^\x00]*\Z")]

    def __post_init__(self) -> None:
        self.reason = tidy_reason(self.reason)
        if not self.reason:
            raise ValueError("the reason is empty")


class Change(Reasoned):
    seen: Annotated[int, Meta(ge=0, description="The revision that you last read, or 0 to create")]
