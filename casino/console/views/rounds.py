from django.http import Http404, HttpResponse
from django.urls import reverse

from casino.console.forms.filters import RoundFilter
from casino.console.forms.floor import Void
from casino.console.queries import round_lists, story
from casino.console.site import ConsoleRequest, show
from casino.console.views.acting import act, sent
from tables.wording.rules import console_values


def listing(request: ConsoleRequest) -> HttpResponse:
    form = RoundFilter(request.GET)
    page = (
        round_lists.find(form.criteria(), form.cleaned_data["before"]) if form.is_valid() else None
    )
    return show(request, "rounds", "Rounds", form=form, page=page)


def _located(id: str) -> story.RoundLocation:
    if round := story.locate(id):
        return round
    raise Http404("There is no such round.")


def one(request: ConsoleRequest, id: str) -> HttpResponse:
    round = _located(id)
    found = story.tell(round)
    rules = console_values(found.table.game.rules) if found.table else {}
    return show(
        request,
        "round",
        f"Round {round.id}",
        round=round,
        story=found,
        names=found.names,
        rules=rules,
    )


def void(request: ConsoleRequest, id: str) -> HttpResponse:
    return act(request, Void(sent(request), _located(id)), reverse("admin:round", args=[id]))
