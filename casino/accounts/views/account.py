"""A player's account: name, e-mail, tokens, share links, top-up, their data, and closing it."""

from typing import Any

from django.contrib import auth, messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from casino.accounts.access import closing, names
from casino.accounts.forms.identity import CloseForm, EmailForm, NameForm, TokenForm
from casino.accounts.records import personal_data
from casino.accounts.resending import once
from casino.accounts.views import base
from casino.serving.downloads import attachment
from casino.settings.addresses import mail_is_on
from ledger.models import Player
from ledger.refusals import RefusedError
from tables.models import ApiToken
from tables.pages import replay
from tables.reading import access
from tables.wording.amounts import chips
from tables.writing import players

MOST_TOKENS = 20
_NOT_THEIR_TOKENS = gettext_lazy("The site or app that sent you here looks after your API tokens.")


@base.personal
def account(request: HttpRequest) -> HttpResponse:
    """A new API token is shown in this reply only. Its text is never stored in the clear."""
    player, form = base.player_of(request), TokenForm(base.posted(request))
    if player.is_outside and request.method == "POST":
        return base.refusal_page(request, ValidationError(_NOT_THEIR_TOKENS))
    made: dict[str, str] = {}

    def issue(typed: dict[str, str]) -> None:
        if player.tokens.unexpired().count() >= MOST_TOKENS:
            sentence = _("You may have %(most)s tokens at most. Revoke one first.")
            raise ValidationError(sentence % {"most": MOST_TOKENS})
        made["new_token"] = players.issue_token(player, typed["label"])

    if base.succeeds(form, issue):
        form = TokenForm()
    context: dict[str, Any] = {
        "tokens": player.tokens.unexpired().order_by("-created"),
        "shared_rounds": access.shared_rounds(player.pk),
        "mail_is_on": mail_is_on(),
        "has_lost_name": _has_lost_name(player),
    }
    page = base.form_page(request, "accounts/account.html", form, **context, **made)
    return once.done(page) if made else page


@base.personal
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    if base.player_of(request).is_outside:
        return base.refusal_page(request, ValidationError(_NOT_THEIR_TOKENS))
    if request.method == "POST":
        # A token that no longer exists was revoked in another tab, which is no error.
        if ApiToken.objects.filter(pk=token).exclude(player=base.player_of(request)).exists():
            raise Http404
        base.player_of(request).tokens.filter(pk=token).delete()
        messages.success(request, _("The token is revoked."))
    return redirect("account")


@base.personal
def revoke_link(request: HttpRequest, round: str) -> HttpResponse:
    if request.method == "POST":
        access.revoke(row := access.own_round(round, request)[0])
        messages.success(request, replay.link_revoked_notice(row))
    return redirect("account")


@base.personal
def top_up(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        try:
            wallet_state = players.top_up(base.player_of(request).pk)
        except RefusedError as error:
            messages.error(request, error.refusal.worded(_))
        else:
            sentence = _("The cashier has topped you up to %(chips)s chips.")
            messages.success(
                request, sentence % {"chips": chips(wallet_state.balance + wallet_state.held)}
            )
    return redirect("lobby")


def _has_lost_name(player: Player) -> bool:
    """Whether the player has a password but no chosen name, because staff have freed theirs."""
    return player.has_usable_password() and not (player.is_staff or names.chosen_by(player))


@base.personal
def rename(request: HttpRequest) -> HttpResponse:
    """Only a guest may rename, because an account's name is what its holder signs in with.

    The exception is an account whose name staff have freed, which must be able to get another.
    """
    player = base.player_of(request)
    if not (player.is_guest or _has_lost_name(player)):
        return redirect("account")
    form = NameForm(player, base.posted(request), initial={"username": names.chosen_by(player)})
    if base.succeeds(form, lambda typed: names.give(player, typed["username"])):
        messages.success(request, _("Your name is saved."))
        if not player.is_guest:
            messages.info(request, _("Sign in with it from now on."))
        came_from = request.GET.get("next", "")
        is_here = came_from.startswith("/") and url_has_allowed_host_and_scheme(came_from, None)
        return redirect(came_from if is_here else "account")
    return base.form_page(request, "accounts/name.html", form)


@sensitive_post_parameters()
@base.personal
@base.for_account_holders
def change_email(request: HttpRequest) -> HttpResponse:
    player = base.player_of(request)
    form = EmailForm(player, base.posted(request), initial={"email": player.email})
    if form.is_valid():
        player.email = form.cleaned_data["email"]
        player.save(update_fields=["email"])
        messages.success(request, _("Your e-mail address is saved."))
        return redirect("account")
    return base.form_page(request, "accounts/email.html", form)


@base.personal
def download(request: HttpRequest) -> StreamingHttpResponse:
    document = personal_data.document(base.player_of(request))
    return attachment("vingt-et-un.json", document, "application/json")


@sensitive_post_parameters()
@base.personal
@base.remembers_player
def close(request: HttpRequest) -> HttpResponse:
    player = base.player_of(request)
    try:
        closing.require_own_to_close(player)
    except ValidationError as error:
        return base.refusal_page(request, error)
    form = CloseForm(player, base.posted(request))
    if base.succeeds(form, lambda typed: closing.close(player)):
        auth.logout(request)
        messages.success(request, _("Your account is closed, and your name is erased."))
        return redirect("home")
    return base.form_page(request, "accounts/close.html", form)


@base.personal
def say_counting(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        player = Player.objects.filter(pk=base.player_of(request).pk, is_active=True)
        player.update(counts_cards=request.POST.get("counts") == "yes")
    return redirect(reverse("history", fragment="coach"))
