"""Gets a visitor to a table."""

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache

from casino.accounts.access import newcomers
from casino.accounts.forms.identity import NameForm
from casino.accounts.views import base
from ledger.refusals import Refusal, RefusedError
from tables import models
from tables.blackjack.refusals import CLOSED
from tables.pages.live import DECLINED_NAME, should_ask_for_name
from tables.reading import lobby
from tables.writing import operating


@base.may_make_player
@base.remembers_player
def play(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("home")
    try:
        game = operating.game_named(request.POST.get("game") or lobby.first_game())
    except RefusedError as error:
        if error.refusal.code == "unavailable":
            return _turn_away(request, error.refusal)
        raise Http404 from error
    try:
        player = newcomers.admit_guest(request)
        return redirect("table", operating.open_private_table(player.pk, game.name))
    except ValidationError as error:
        return base.refusal_page(request, error)
    except RefusedError as error:
        return _turn_away(request, error.refusal)


def _turn_away(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    error = ValidationError(refusal.worded(gettext), refusal.code)
    return base.refusal_page(request, error)


@never_cache
@base.may_make_player
@base.remembers_player
def join(request: HttpRequest, table: str) -> HttpResponse:
    """Asks for a name, unless the visitor has one or has chosen to go without."""
    shared = get_object_or_404(models.Table.objects.shared(), id=table.lower())
    player = base.visitor_of(request)
    # A closed table turns only newcomers away, since a player may have a round to finish there.
    if not player and shared.current.closed:
        return _turn_away(request, CLOSED)
    if player and "skip" in request.POST:
        request.session[DECLINED_NAME] = True
    if not should_ask_for_name(request):
        return redirect("table", shared.id)
    form = NameForm(player, base.posted(request))
    if base.succeeds(form, lambda typed: newcomers.admit_guest(request, typed["username"])):
        return redirect("table", shared.id)
    return base.form_page(request, "website/join.html", form, table=shared.current)
