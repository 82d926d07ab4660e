from collections.abc import Sequence
from copy import copy
from typing import Any, get_args

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode

from casino.accounts.forms.protection import ChipsField
from casino.accounts.views.base import posted
from casino.console.access import looks
from casino.console.access.rights import RUN_FLOOR
from casino.console.admin.base import ConsoleAdmin, FieldFilter, action, by
from casino.console.forms.actions import act
from casino.console.forms.fields import MomentField, PlayerField
from casino.console.forms.filters import CROWDS, require_in_order
from casino.console.forms.floor import Void
from casino.console.queries import round_lists, story
from casino.console.queries.search import last_word
from casino.console.queries.stored import Stored, of_round
from casino.console.site import ConsoleRequest, show, site
from casino.console.templatetags.console import aligned, person, tags, toned
from casino.console.times import moment_text
from tables.blackjack.hands import Outcome
from tables.models import Round
from tables.reading import lobby
from tables.reading.history import ORDER, outcome_names
from tables.reading.paging import Walk
from tables.wording.rules import console_values

RECENT = 10
_OUTCOMES = [("", "Anything"), *[(name, name.capitalize()) for name in get_args(Outcome)]]


class PlayerFilter(FieldFilter):
    """This must come first, since it decides whose figures the other filters and columns see."""

    title, parameter_name, field = "Player", "player", PlayerField()

    def queryset(self, request: HttpRequest, queryset: QuerySet[Round]) -> QuerySet[Round]:
        return round_lists.with_shares(queryset, self.chosen)


class TableFilter(FieldFilter):
    """Filters by table only if a player is chosen too. Otherwise the walk follows the table."""

    title, parameter_name, field = "Table", "table", forms.CharField(max_length=64)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Round]) -> QuerySet[Round]:
        both = self.chosen and request.GET.get("player")
        return queryset.filter(table__iexact=self.chosen) if both else queryset


def _games() -> list[tuple[str, str]]:
    return [("", "Any"), *[(game.name, game.name) for game in lobby.all_games()]]


_FIELDS = {
    "since": MomentField("From"),
    "until": MomentField("To", through=True),
    "game": forms.ChoiceField(label="Game", choices=_games),
    "crowd": forms.ChoiceField(label="Players", choices=CROWDS),
    "outcome": forms.ChoiceField(label="A hand ended in", choices=_OUTCOMES),
    "least_stake": ChipsField(label="Staked at least"),
    "least_win": ChipsField(label="Won at least"),
    "timed_out": forms.BooleanField(label="Timed out"),
    "voided": forms.BooleanField(label="Voided"),
}


@admin.register(Round, site=site)
class RoundAdmin(ConsoleAdmin):
    list_display = ["round", "ended", "game", "players", "hands", "stakes", "players_net"]
    list_filter = [
        PlayerFilter,
        TableFilter,
        *[by(name, field, round_lists.CONDITIONS[name]) for name, field in _FIELDS.items()],
    ]
    search_fields = ["id__iexact"]
    search_help_text = "A round’s id or link"
    ordering = ORDER
    actions_detail = ["void"]

    def walk(self, chosen: dict[str, Any]) -> Walk:
        require_in_order(chosen["since"], chosen["until"])
        return round_lists.walk(chosen | {"q": last_word(chosen["q"])})

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return super().get_search_results(request, queryset, last_word(search_term))

    def sift(self, rows: list[Any], chosen: dict[str, Any]) -> list[Any]:
        return round_lists.sift(rows, chosen)

    def complete(self, rows: Sequence[Round]) -> None:
        for row, names in zip(rows, round_lists.players_of(rows), strict=True):
            vars(row)["names"] = names

    def round(self, row: Round) -> str:
        return format_html("{} {}", row.id, tags({"room": "action"})) if row.book else row.id

    def ended(self, row: Round) -> str:
        return moment_text(row.ended_at)

    def players(self, row: Any) -> str:
        return format_html_join(", ", "{}", [(person(id, row.names),) for id in row.names])

    def hands(self, row: Any) -> str:
        marks: dict[str, str] = {name: name for name in outcome_names(row.share_outcomes)}
        marks |= {"voided": "alarm"} if row.voided else {}
        return tags(marks | ({"timed out": "warning"} if row.share_timed_out else {}))

    @admin.display(description="Staked")
    def stakes(self, row: Any) -> str:
        return aligned(row.share_staked)

    @admin.display(description="Net")
    def players_net(self, row: Any) -> str:
        return toned(row.share_net)

    def changelist_view(self, request: ConsoleRequest) -> Any:
        response = super().changelist_view(request)
        if shown := getattr(response, "context_data", {}).get("cl"):
            looks.at_rounds(request.user, shown.chosen["player"], shown.chosen["table"])
        return response

    def change_view(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        """A round's story is told from its events, because an open round has no row yet."""
        round = _located(object_id)
        looks.at_round(request.user, round.table, round.number, round.id)
        told = story.tell(round)
        rules = console_values(told.table.game.rules) if told.table else {}
        shown = {"round": round, "story": told, "names": told.names, "rules": rules}
        return show(request, "round", f"Round {round.id}", status=200, **shown)

    def stored(self, request: ConsoleRequest, id: str) -> Stored | None:
        if found := of_round(id):
            table, _, number = id.rpartition("-")
            looks.at_round(request.user, table, int(number), id)
        return found

    @action(description="Void the round", permissions=[RUN_FLOOR])
    def void(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return act(request, Void(posted(request), _located(object_id)), self.address(object_id))


def _located(id: str) -> story.RoundLocation:
    if round := story.locate(id):
        return round
    raise Http404("There is no such round.")


def latest_rounds(request: HttpRequest, **filters: str) -> Any:
    """The top of the list of rounds, for another page to show."""
    request = copy(request)
    request.GET = QueryDict(urlencode(filters))
    rounds = site.get_model_admin(Round).get_changelist_instance(request)
    rounds.result_list = rounds.result_list[:RECENT]
    return rounds
