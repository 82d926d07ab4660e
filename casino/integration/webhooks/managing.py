"""Adds, moves, renews and removes webhooks. Only the command line may set an address."""

import secrets
from contextlib import suppress
from string import punctuation
from urllib.parse import quote, urlsplit

from django.db import transaction
from django.db.models import QuerySet
from yarl import URL

from casino.integration.feed import reading
from casino.integration.models import Delivery, Webhook
from casino.integration.webhooks import sealing
from ledger import clock, feed
from ledger.refusals import bad_input
from tables.writing.pacing import delete_in_steps, giving_way

MOST_WEBHOOKS = 10
MOST_RENEWALS_A_DAY = 10  # Each one adds a signature to every post.
LONGEST_ADDRESS = 2000
_RESENT_PER_STEP = 500


def parse_address(typed: str) -> URL:
    """Checks a webhook's address. It may hold a password, so no error quotes it."""
    text = typed.strip()
    if len(text) > LONGEST_ADDRESS:
        raise bad_input(f"An address has at most {LONGEST_ADDRESS:,} characters.")
    with suppress(ValueError):
        address = URL(text)
        is_one_word = text.isprintable() and " " not in text
        if is_one_word and address.scheme in ("http", "https") and address.host and address.port:
            address.host.encode("idna")  # This refuses a name with an empty or overlong part.
            # yarl would rewrite the escapes, which a receiver may have signed. So the path and the
            # query stay as they were typed, except that what is not ASCII is escaped.
            path, query = (quote(part, safe=punctuation) for part in urlsplit(text)[2:4])
            return URL(f"{address.with_path('')}{path}{query and '?'}{query}", encoded=True)
    raise bad_input("That is not an http or https address, such as https://example.org/hook.")


def find(number: int) -> Webhook:
    if webhook := Webhook.objects.filter(pk=number).first():
        return webhook
    raise bad_input(f"There is no webhook {number}. `casino webhook --list` shows them.")


def posting_to(address: URL) -> Webhook | None:
    """Finds an address however it is escaped, since release 0.2.0 stored it with fewer escapes."""
    webhooks, wanted = Webhook.objects.all(), URL(str(address))
    return next((each for each in webhooks if URL(sealing.address_of(each) or "") == wanted), None)


def add(address: URL) -> Webhook:
    """Adds a webhook, which is sent only what happens from now on."""
    if Webhook.objects.count() >= MOST_WEBHOOKS:
        raise bad_input(f"A site has at most {MOST_WEBHOOKS} webhooks. Remove one first.")
    cursor = reading.latest_cursor()
    with transaction.atomic():
        webhook = Webhook.objects.create(
            created_at=clock.now(), salt=secrets.token_hex(16), cursor=cursor, **_columns(address)
        )
        feed.add_reader(_reader(webhook))
    return webhook


def move(webhook: Webhook, address: URL) -> None:
    """Changes the address. The secret and cursor stay, and waiting deliveries are tried at once."""
    if (other := posting_to(address)) and other != webhook:
        raise bad_input(f"Webhook {other.pk} already has that address.")
    _change(webhook, **_columns(address))
    resend(webhook, webhook.deliveries.filter(due_at__isnull=False))


def renew(webhook: Webhook) -> None:
    with transaction.atomic():
        webhook.refresh_from_db(from_queryset=Webhook.objects.select_for_update())
        former = sealing.signing_former_salts(webhook) | {webhook.salt: clock.now()}
        if len(former) > MOST_RENEWALS_A_DAY:
            raise bad_input(f"A secret can be renewed at most {MOST_RENEWALS_A_DAY} times a day.")
        _change(webhook, salt=secrets.token_hex(16), former_salts=former)


def remove(webhook: Webhook) -> None:
    delete_in_steps(webhook.deliveries.filter(due_at=None))
    with transaction.atomic():
        _change(webhook, leased_until=0)  # This locks the row, so no worker adds a delivery now.
        feed.remove_reader(_reader(webhook))
        Webhook.objects.filter(pk=webhook.pk).delete()


def resend(webhook: Webhook, deliveries: QuerySet[Delivery]) -> None:
    """Makes these deliveries due now, except those that are being sent already."""
    idle, last = deliveries.exclude(due_at=clock.NEVER).order_by("id"), 0
    while ids := list(idle.filter(id__gt=last).values_list("id", flat=True)[:_RESENT_PER_STEP]):
        with giving_way():
            idle.filter(id__in=ids).update(
                state=Delivery.State.WAITING, due_at=clock.now(), first_failed_at=0, rejections=0
            )
        last = ids[-1]
    _change(webhook, resting_until=0, held_until=0)


def _columns(address: URL) -> dict[str, str]:
    return {"origin": str(address.origin()), "sealed_address": sealing.seal(str(address))}


def _change(webhook: Webhook, **columns: object) -> None:
    vars(webhook).update(columns)
    Webhook.objects.filter(pk=webhook.pk).update(**columns)


def _reader(webhook: Webhook) -> str:
    return f"{feed.WEBHOOK_READER}{webhook.pk}"
