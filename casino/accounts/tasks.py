"""Sends a password reset's mail, and tries again from Celery until the mail server takes it.

A waiting mail is a row, so it outlives a restart and a lost broker. Each try makes a new link,
which is never stored.
"""

import logging

from celery import shared_task
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.http import urlsafe_base64_encode

from casino import site_settings
from casino.accounts.access.reset_tokens import ResetTokens
from casino.accounts.models import ResetMail
from casino.settings.addresses import mail_is_on
from ledger import clock
from ledger.models import Player
from tables.models import Incident

log = logging.getLogger(__name__)

BETWEEN_TRIES = 20 * clock.SECOND
MOST_TRIES = 45


def send_reset_mail(player: Player, site: str) -> None:
    """Replaces any mail that waits for the player. `site` is the link's scheme and host."""
    language = translation.get_language()
    fresh = {"site": site, "language": language, "tries": 1, "tried_at": clock.now()}
    _try(ResetMail.objects.update_or_create(player=player, defaults=fresh)[0])


@shared_task
def retry_reset_mails() -> None:
    due = ResetMail.objects.exclude(tried_at__range=clock.not_passed(BETWEEN_TRIES, clock.now()))
    for mail in due.select_related("player").order_by("tried_at"):
        mail.tries += 1
        untouched = ResetMail.objects.filter(pk=mail.pk, tried_at=mail.tried_at)
        # This fails if another worker has taken the mail.
        if untouched.update(tries=mail.tries, tried_at=clock.now()):
            _try(mail)


def _try(mail: ResetMail) -> None:
    player = mail.player
    is_wanted = player.email and player.is_active and not player.is_staff
    if is_wanted and (failure := _send(mail)):
        detail = f"A password reset's mail to player {player.pk} was not sent: {failure}"
        if mail.tries < MOST_TRIES:
            log.warning("%s", detail)
            return
        Incident.report_once("mail_not_sent", f"player {player.pk}", detail)
    ResetMail.objects.filter(pk=mail.pk).delete()


def _send(mail: ResetMail) -> str | None:
    """Sends the mail. Returns the reason if that failed, and otherwise None."""
    if not mail_is_on():
        return "the worker has no EMAIL_URL"
    player, token = mail.player, ResetTokens().make_token(mail.player)
    uid = urlsafe_base64_encode(str(player.pk).encode())
    context = {"user": player, "site": mail.site, "uid": uid, "token": token}
    context["site_name"] = site_settings.current().name
    with translation.override(mail.language):
        subject = render_to_string("registration/reset_subject.txt", context).strip()
        body = render_to_string("registration/reset_mail.txt", context)
    try:
        send_mail(subject, body, None, [player.email])
    except (OSError, ValueError) as error:
        # A server's refusal may quote the link or the address.
        return repr(error).replace(token, "…").replace(player.email, "…")
    return None
