"""Gets a visitor to a table."""

from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from tables import operating, players


@require_POST
def play(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        auth.login(request, players.enrol(), "django.contrib.auth.backends.ModelBackend")
    game = request.POST.get("game", "classic")
    return redirect("table", operating.open_private_table(request.user.pk or 0, game))
