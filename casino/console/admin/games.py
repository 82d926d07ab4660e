from collections.abc import Callable, Collection, Sequence
from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from unfold.enums import ActionVariant

from casino.accounts.views.base import posted
from casino.console.access.rights import RUN_FLOOR
from casino.console.admin.base import ConsoleAdmin, action
from casino.console.forms.actions import Action, act
from casino.console.forms.floor import Retire
from casino.console.forms.game import GameForm
from casino.console.queries import significant
from casino.console.queries.search import games_called
from casino.console.queries.stored import Stored, of_game
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import percent, tags
from tables.coaching.stored_odds import kept_odds
from tables.live.lanes import ODDS
from tables.models import Game
from tables.streams.game import game_stream
from tables.wording.amounts import chips
from tables.wording.rules import console_values, highlights


@admin.register(Game, site=site)
class GameAdmin(ConsoleAdmin):
    change_form_template = "console/game.html"
    list_display = ["game", "version", "main_rules", "bets", "return_to_player"]
    search_fields = ["name"]
    search_help_text = "A game’s name"
    ordering = ["number"]
    actions_list = ["create"]
    actions_detail = ["change_rules", "retire", "reinstate"]
    lanes = {"create": ODDS, "change_rules": ODDS}

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> Any:
        found, _ = super().get_search_results(request, queryset, search_term)
        return found | queryset.filter(name__in=games_called(search_term)), False

    def complete(self, rows: Sequence[Game]) -> None:
        sound = [row for row in rows if not row.is_damaged]
        odds = kept_odds([row.current.rules for row in sound])
        for row in sound:
            vars(row)["odds"] = odds.get(row.current.rules)

    def game(self, row: Game) -> str:
        return format_html("{} {}", row.name, tags({"retired": ""} if row.retired else {}))

    def main_rules(self, row: Game) -> str:
        return " · ".join(highlights(row.current.rules))

    def bets(self, row: Game) -> str:
        return f"{chips(row.current.rules.min_bet)} to {chips(row.current.rules.max_bet)}"

    @admin.display(description="Return to basic strategy")
    def return_to_player(self, row: Any) -> str:
        if row.odds is None:
            return "being worked out"
        alarm = {"favours the player": "alarm"} if row.odds.house_edge_percent < 0 else {}
        return format_html("{} {}", tags(alarm), percent(row.odds.return_percent))

    def details(self, request: ConsoleRequest, row: Game) -> dict[str, Any]:
        game = row.current
        return {
            "game": game,
            "retired": row.retired,
            "rules": console_values(game.rules),
            "odds": kept_odds([game.rules]).get(game.rules),
            "summaries": significant.latest_actions_on(game_stream(row.name), 25),
        }

    def stored(self, request: ConsoleRequest, id: str) -> Stored | None:
        return of_game(id)

    def act_on_row(
        self, request: ConsoleRequest, form: Callable[..., Action], **options: Any
    ) -> HttpResponse:
        if (game := self.found(request)).is_damaged:
            return redirect(self.address(game.name))
        return super().act_on_row(request, form, **options)

    def hidden_actions(self, request: ConsoleRequest, row: Game | None) -> Collection[str]:
        return ["retire" if row and row.retired else "reinstate"]

    @action(
        description="Create a game",
        permissions=[RUN_FLOOR],
        # No game's name starts with an underscore, so this cannot clash with a game's address.
        url_path="_new",
        variant=ActionVariant.PRIMARY,
    )
    def create(self, request: ConsoleRequest) -> HttpResponse:
        return act(request, GameForm(posted(request), None), self.address())

    @action(description="Change the rules", permissions=[RUN_FLOOR], url_path="change")
    def change_rules(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, GameForm)

    @action(description="Retire", permissions=[RUN_FLOOR])
    def retire(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Retire, retired=True)

    @action(description="Reinstate", permissions=[RUN_FLOOR], variant=ActionVariant.PRIMARY)
    def reinstate(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Retire, retired=False)
