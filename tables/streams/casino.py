"""The casino's own stream: its dealing key, pauses, restores, and who may run or join it."""

from collections.abc import Collection
from typing import ClassVar, Self, assert_never, get_args

from msgspec import Struct
from msgspec.structs import astuple, replace

from ledger import sql
from ledger.codec import Codec
from ledger.refusals import RefusedError, already
from ledger.stream import FeedItem, Stream
from tables import models

CASINO = "casino"


class Event(Struct):
    type: ClassVar[str]
    actor: int | None
    reason: str


class KeyInstalled(Event):
    type: ClassVar[str] = "key_installed"
    key: str  # The dealing key's fingerprint, never the key itself.


class CasinoPaused(Event):
    type: ClassVar[str] = "casino_paused"


class CasinoResumed(Event):
    type: ClassVar[str] = "casino_resumed"


class SiteRestored(Event):
    type: ClassVar[str] = "site_restored"
    # Each restore's number is higher than any before it. Release 0.1.0 wrote no numbers.
    number: int = 0


# The next four events leave `reason` empty, because it is private. The console's log has it.
class ApiKeyRevoked(Event):
    type: ClassVar[str] = "api_key_revoked"
    account: int
    sign_out: bool  # Whether the players that the key had signed in were signed out.


class RightsChanged(Event):
    type: ClassVar[str] = "rights_changed"
    account: int
    active: bool
    roles: tuple[str, ...]


class SiteInvitationWithdrawn(Event):
    type: ClassVar[str] = "site_invitation_withdrawn"
    invitation: str  # The invitation's id, which is not enough to make its link.


class JoiningChanged(Event):
    type: ClassVar[str] = "joining_changed"
    joining: str  # The site's setting for who may become a player.


AnyEvent = (
    KeyInstalled
    | CasinoPaused
    | CasinoResumed
    | SiteRestored
    | ApiKeyRevoked
    | RightsChanged
    | SiteInvitationWithdrawn
    | JoiningChanged
)


class CasinoState(Struct, frozen=True):
    paused: bool = False
    key: str = ""
    void_before: int = 0  # The time of the latest restore, if it had no number.
    # The latest restore's number. A round that opened under a lower one must be voided, because its
    # cards may be public.
    last_restore: int = 0


class CasinoStream(Stream[CasinoState, AnyEvent]):
    codec = Codec(get_args(AnyEvent))
    head_model = models.Casino
    outlasts_restore = (ApiKeyRevoked, RightsChanged, SiteInvitationWithdrawn, JoiningChanged)

    @classmethod
    def blank(cls, key: str, writes: sql.Writes) -> Self:
        return cls(CASINO, CasinoState(), writes)

    @classmethod
    def load(cls, keys: Collection[str], writes: sql.Writes, *, lock: bool) -> dict[str, Self]:
        """The only key is CASINO. Games change under the casino's lock too."""
        rows, busy = sql.load_heads(
            "id, version, hash, at, paused, key, void_before, last_restore",
            "tables_floor f WHERE id {keys}",
            [1],
            lock="f" if lock else "",
        )
        if not rows:
            return {}
        _, version, head, at, paused, *others = rows[0]
        casino = cls(CASINO, CasinoState(bool(paused), *others), writes, version, head, at)
        casino.busy = bool(busy)
        return {CASINO: casino}

    def decide(self, command: AnyEvent, now: int) -> list[AnyEvent]:
        """The command is the event itself. Only a pause or resume that is already so is refused."""
        if isinstance(command, CasinoPaused if self.state.paused else CasinoResumed):
            how = "already" if self.state.paused else "not"
            raise RefusedError(already(f"The casino is {how} paused."))
        return [command]

    def feed_item(self, event: AnyEvent) -> FeedItem | None:
        if isinstance(event, SiteRestored):
            return "site.restored", {"number": event.number}
        return None

    def evolve(self, event: AnyEvent, at: int) -> CasinoState:
        match event:
            case KeyInstalled():
                return replace(self.state, key=event.key)
            case SiteRestored() if event.number:
                return replace(self.state, void_before=0, last_restore=event.number)
            case SiteRestored():
                return replace(self.state, void_before=at, last_restore=1)
            case CasinoPaused():
                return replace(self.state, paused=True)
            case CasinoResumed():
                return replace(self.state, paused=False)
            case ApiKeyRevoked() | RightsChanged() | SiteInvitationWithdrawn() | JoiningChanged():
                return self.state
        assert_never(event)

    def project(self, event: Event) -> None:
        self.mark_notable(event.type, getattr(event, "account", None))

    def head_values(self) -> sql.Values:
        return 1, *astuple(self.state)
