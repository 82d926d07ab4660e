"""Actions on tables, rooms, rounds and the whole casino."""

from typing import Any

from django import forms

from casino.console.forms.actions import PUBLIC_REASON, Action
from casino.console.forms.filters import game_choices
from casino.console.queries.story import RoundLocation
from ledger.models import Player
from tables import models
from tables.rooms import hosting
from tables.writing import operating

_CASINO_REASON = "Kept for ever. Every player can read a pause’s reason while it lasts."
_WHILE_PAUSED = "Bets that are not yet dealt go back. A round that has been dealt is played out."


class OpenTable(Action):
    title, button = "Open a shared table", "Open the table"
    reason_help = PUBLIC_REASON
    table = forms.CharField(
        label="Name",
        max_length=32,
        help_text="Letters, digits, - and _. It is part of the table’s link, and cannot change.",
    )
    game = forms.ChoiceField(choices=game_choices)

    def perform(self, actor: Player, reason: str) -> str:
        data = self.cleaned_data
        return (
            f"Table {operating.open_table(data['table'], data['game'], actor.pk, reason)} is open."
        )


class ChangeGame(Action):
    button = "Change the game"
    notice = "The table takes up the game at its next opening, with a fresh shoe."
    reason_help = PUBLIC_REASON
    game = forms.ChoiceField(choices=game_choices)

    def __init__(self, data: Any, table: models.Table) -> None:
        self.table, self.title = table.id, f"Change the game at {table.id}"
        super().__init__(data)

    def revision(self) -> int:
        return operating.table_revision(self.table)

    def stored(self) -> dict[str, Any]:
        table = models.Table.objects.get(id=self.table).current
        return {"game": (table.next_game or table.game).name}

    def perform(self, actor: Player, reason: str) -> str:
        game = self.cleaned_data["game"]
        operating.change_table_game(self.table, game, actor.pk, reason, self.revision_seen)
        return f"Table {self.table} runs {game} from its next opening."


class Pause(Action):
    """Pauses or resumes a table or, without one, the casino."""

    def __init__(self, data: Any, table: models.Table | None, paused: bool) -> None:
        self.table, self.paused, self.grave = table.id if table else None, paused, paused
        self.subject = f"table {table.id}" if table else "the casino"
        self.title = self.button = f"{'Pause' if paused else 'Resume'} {self.subject}"
        self.notice = _WHILE_PAUSED if paused else ""
        self.reason_help = PUBLIC_REASON if table else _CASINO_REASON
        super().__init__(data)

    def revision(self) -> int:
        return operating.table_revision(self.table) if self.table else operating.casino_revision()

    def perform(self, actor: Player, reason: str) -> str:
        if self.table:
            operating.set_table_paused(
                self.table, self.paused, actor.pk, reason, self.revision_seen
            )
        else:
            operating.set_casino_paused(self.paused, actor.pk, reason, self.revision_seen)
        return f"You {'paused' if self.paused else 'resumed'} {self.subject}."


class Close(Action):
    """Closes or reopens a shared table."""

    reason_help = PUBLIC_REASON

    def __init__(self, data: Any, table: models.Table, closed: bool) -> None:
        self.table, self.closed, self.grave = table.id, closed, closed
        self.title = self.button = f"{'Close' if closed else 'Reopen'} table {table.id}"
        if closed:
            self.notice = f"It leaves the lobby, and its history is kept. {_WHILE_PAUSED}"
        super().__init__(data)

    def revision(self) -> int:
        return operating.table_revision(self.table)

    def perform(self, actor: Player, reason: str) -> str:
        operating.set_table_closed(self.table, self.closed, actor.pk, reason, self.revision_seen)
        return f"You {'closed' if self.closed else 'reopened'} table {self.table}."


class CloseRoom(Action):
    button, grave = "Close the room", True
    notice = f"The room ends with its standings, and cannot be reopened. {_WHILE_PAUSED}"

    def __init__(self, data: Any, room: models.Room) -> None:
        self.room, self.title = room, f"Close room {room.id}"
        if room.weekly:
            self.notice += " Next week’s is then made, unless you first stop the repeats."
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        if self.room.ending:
            raise forms.ValidationError("The room is closed already. Nothing was done.")
        hosting.close_as_operator(self.room.id, actor.pk, reason)
        return f"You closed room {self.room.id}."


class Retire(Action):
    """Retires or reinstates a game."""

    def __init__(self, data: Any, game: models.Game, retired: bool) -> None:
        self.game, self.retired, self.grave = game.name, retired, retired
        self.title = self.button = f"{'Retire' if retired else 'Reinstate'} {game.name}"
        if retired:
            self.notice = f"All of its tables close, and its history is kept. {_WHILE_PAUSED}"
        super().__init__(data)

    def revision(self) -> int:
        return operating.game_named(self.game).version

    def perform(self, actor: Player, reason: str) -> str:
        operating.set_game_retired(self.game, self.retired, actor.pk, reason, self.revision_seen)
        return f"You {'retired' if self.retired else 'reinstated'} {self.game}."


class Void(Action):
    button, grave = "Void the round", True
    notice = "Every stake goes back, the seed is published and the shoe is shuffled. It is final."
    reason_help = PUBLIC_REASON

    def __init__(self, data: Any, round: RoundLocation) -> None:
        self.round, self.title = round, f"Void round {round.id}"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        operating.void_round(self.round.table, self.round.number, actor.pk, reason)
        return f"Round {self.round.id} is void, and every stake has gone back."
