"""The parts of a page that follow a player's wallet and rooms, which open pages keep asking for."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from casino.serving.languages import use_open_pages_language
from casino.website import reminders
from ledger.wallets.stream import read_wallet_state


@require_safe
@never_cache
def parts(request: HttpRequest) -> HttpResponse:
    """Answers 204 if nothing has changed, or if the page's player is no longer signed in."""
    use_open_pages_language(request)
    player = request.user.pk
    if player is None or request.GET.get("player") != str(player):
        return HttpResponse(status=204)
    wallet, path = read_wallet_state(player), request.GET.get("path", "")
    version = f"{wallet.version}{reminders.tournaments(player, path).mark}"
    # A bet becomes a hand without any change to the wallet.
    if request.GET.get("since") == version and not wallet.held:
        return HttpResponse(status=204)
    context = {"wallet_state": wallet, "path": path}
    return render(request, "website/header_parts.html", context)
