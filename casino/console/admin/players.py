from collections.abc import Collection
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from casino.accounts.access import name_words, names
from casino.accounts.resending import once
from casino.accounts.views.base import posted
from casino.console.access import looks
from casino.console.access.rights import ADJUST_BALANCES, PROTECT_PLAYERS
from casino.console.admin.base import ConsoleAdmin, action, by
from casino.console.admin.rounds import RECENT, latest_rounds
from casino.console.forms.accounts import CloseAccount, FreeName, Rename
from casino.console.forms.actions import ask
from casino.console.forms.filters import CROWDS, MomentFilter
from casino.console.forms.players import AddNote, Adjust, GiveResetLink, SetLimits, Suspend
from casino.console.queries import significant, totals, wallets
from casino.console.queries.search import player_number
from casino.console.queries.stored import Stored, of_player
from casino.console.queries.wallets import limit_rows
from casino.console.site import ConsoleRequest, show, site
from casino.console.templatetags.console import aligned, grouped, isolated, kind, tags
from casino.console.times import moment_text
from ledger import clock
from ledger.models import Player, Wallet
from ledger.wallets.stream import read_wallet_state
from tables.reading.paging import Walk

# These actions have buttons in the page's body, because more buttons in the header would hide the
# player's name.
_IN_THE_BODY = ("note", "reset_link", "rename", "free_name", "close")


def _among(crowd: str) -> Q:
    return Q(is_bot=crowd == "bots")


def _is_by_number(typed: str) -> bool:
    """Guest 12 means player 12, unless someone has that very name."""
    return typed.startswith("#") or bool(names.stand_in_number(typed) and not names.holder(typed))


@admin.register(Player, site=site)
class PlayerAdmin(ConsoleAdmin):
    change_form_template = "console/player.html"
    list_display = ["player", "number", "kind", "wallet_last_moved", "events", "held", "balance"]
    list_select_related = ["wallet"]
    list_filter = [by("crowd", forms.ChoiceField(label="Players", choices=CROWDS), _among)]
    search_fields = ["username"]
    search_help_text = "Any word of a name, or #7"
    actions_detail = ["adjust", "limits", "suspend", "reinstate", *_IN_THE_BODY]

    def walk(self, chosen: dict[str, Any]) -> Walk:
        if not (typed := chosen["q"].strip()):
            return Walk(Wallet.objects.order_by("-player_id"))
        if _is_by_number(typed):
            return Walk(Player.objects.filter(id=player_number(typed)).order_by("id"))
        return Walk(name_words.candidates(typed), "player_id")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Player], search_term: str
    ) -> tuple[QuerySet[Player], bool]:
        by_number = _is_by_number(search_term.strip())
        return queryset if by_number else queryset.filter(name_words.match(search_term)), False

    def player(self, row: Player) -> str:
        return isolated(row.username)

    @admin.display(description="Id")
    def number(self, row: Player) -> str:
        return f"#{row.pk}"

    def kind(self, row: Player) -> str:
        return tags({kind(row): ""})

    def wallet_last_moved(self, row: Player) -> str:
        return moment_text(row.wallet.at)

    def events(self, row: Player) -> str:
        return grouped(row.wallet.version)

    def held(self, row: Player) -> str:
        return aligned(row.wallet.held)

    def balance(self, row: Player) -> str:
        return aligned(row.wallet.balance)

    def found(self, request: Any) -> Any:
        """Also logs a look, since the player's page and each action's form show their data."""
        player = super().found(request)
        looks.record(request.user, looks.What.PAGE, [player.pk])
        return player

    def details(self, request: ConsoleRequest, row: Player) -> dict[str, Any]:
        wallet_state, now, form = read_wallet_state(row.pk), clock.now(), MomentFilter(request.GET)
        moment = form.cleaned_data["at"] if form.is_valid() else None
        return {
            "player": row,
            "problems": stored.problems if (stored := of_player(str(row.pk))) else [],
            "wallet_state": wallet_state,
            "on_break": wallet_state.terms.break_until > now,
            "limits": limit_rows(wallet_state.terms, now),
            "lifetime": totals.lifetime(row.pk),
            "form": form,
            "moment": moment,
            "then": None if moment is None else wallets.last_movement(row.pk, moment),
            "rounds": latest_rounds(request, player=f"#{row.pk}"),
            "movements": wallets.movement_page(row.pk, size=RECENT).rows,
            "may_note": self.has_note_permission(request) and kind(row) != "closed",
            "is_member": kind(row) in ("account", "guest", "outside"),
            "has_name": bool(names.chosen_by(row)),
            "notes": row.notes.select_related("author").order_by("-id"),
            "summaries": significant.latest_actions_on_player(row.pk),
        }

    def stored(self, request: ConsoleRequest, id: str) -> Stored | None:
        if found := of_player(id):
            looks.record(request.user, looks.What.PAGE, [int(id)])
        return found

    def hidden_actions(self, request: ConsoleRequest, row: Player | None) -> Collection[str]:
        if row is None or row == request.user or kind(row) == "API key":
            return self.actions_detail
        needless = "suspend" if read_wallet_state(row.pk).terms.suspended_by_staff else "reinstate"
        return [needless, *_IN_THE_BODY]

    @action(description="Adjust the balance", permissions=[ADJUST_BALANCES])
    def adjust(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        round = request.GET.get("round", "")
        return self.act_on_row(request, Adjust, round=round, actor=request.user)

    @action(description="Set limits", permissions=[PROTECT_PLAYERS])
    def limits(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, SetLimits)

    @action(description="Suspend", permissions=[PROTECT_PLAYERS])
    def suspend(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Suspend, suspended=True)

    @action(description="Lift the suspension", permissions=[PROTECT_PLAYERS])
    def reinstate(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Suspend, suspended=False)

    def has_note_permission(self, request: ConsoleRequest, object_id: str = "") -> bool:
        return any(map(request.user.has_perm, (PROTECT_PLAYERS, ADJUST_BALANCES)))

    @action(description="Add a note", permissions=["note"])
    def note(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, AddNote)

    @action(description="Rename", permissions=[PROTECT_PLAYERS])
    def rename(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Rename)

    @action(description="Free the name", permissions=[PROTECT_PLAYERS], url_path="free-name")
    def free_name(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, FreeName)

    @action(description="Close the account", permissions=[PROTECT_PLAYERS])
    def close(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, CloseAccount)

    @action(description="Reset link", permissions=[PROTECT_PLAYERS], url_path="reset-link")
    def reset_link(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        form, back = GiveResetLink(posted(request), self.found(request)), self.address(object_id)
        if not (path := form.attempt(request.user)):
            return ask(request, form, back)
        link = _players_origin(request) + path
        return once.done(show(request, "reset_link", form.title, link=link, back=back))


def _players_origin(request: HttpRequest) -> str:
    """The origin for a link that a player will open.

    With `--lan` the console is on loopback, which a player's phone cannot reach.
    """
    if settings.LAN_ADDRESSES:
        return f"http://{settings.LAN_ADDRESSES[0]}:{request.get_port()}"
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
