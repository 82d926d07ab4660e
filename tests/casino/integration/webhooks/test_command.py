import re

import pytest
from django.core.management import CommandError
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from casino.console.models import LogEntry
from casino.console.queries.significant import newest_events
from casino.integration.models import Delivery, Webhook
from casino.integration.webhooks import managing, sealing
from ledger import clock
from ledger.models import FeedReader

ADDRESS = "https://ann:s3cret@127.0.0.1:9/s3cret?s3cret"  # No test sends to it.


def test_it_prints_the_secret_alone_and_stores_none(command):
    secret = command(ADDRESS)
    assert re.fullmatch(r"whsec_[A-Za-z0-9+/]{43}=\n", secret)
    assert command(f" {ADDRESS.replace('https', 'HTTPS')}#top\r\n") == secret
    assert command(ADDRESS + "2") != secret
    listed = command("--list")
    assert len(listed.splitlines()) == 2
    stored = str([*Webhook.objects.values(), *LogEntry.objects.values(), listed])
    assert "s3cret" not in stored
    assert secret[6:30] not in stored
    assert newest_events("commands").rows[0].details == ["casino webhook https://127.0.0.1:9"]


@pytest.mark.parametrize(
    "arguments",
    [
        [], [""], ["127.0.0.1/s3cret"], ["ftp://127.0.0.1/s3cret"], ["http:///s3cret"],
        ["http://127.0.0.1:99999/s3cret"], ["http://127.0.0.1:0/"], ["http://127.0.0.1/s3cret x"],
        ["http://a..b/s3cret"], ["http://[s3cret/"], [ADDRESS + "x" * 2000], [ADDRESS, "--list"],
        ["--move", 1], ["--renew", 99], ["--remove", 99], ["--move", 99, ADDRESS],
    ],
)  # fmt: skip
def test_bad_input_is_refused_and_not_quoted(command, arguments):
    with pytest.raises(CommandError) as refusal:
        command(*arguments)
    assert refusal.value.returncode == 2
    assert "s3cret" not in str(refusal.value)
    assert not Webhook.objects.exists()
    assert not LogEntry.objects.exists()


def test_webhooks_are_bounded(command):
    for number in range(managing.MOST_WEBHOOKS):
        command(f"{ADDRESS}{number}")
    with pytest.raises(CommandError, match="at most 10"):
        command(ADDRESS)


def test_after_a_renewal_the_old_secret_signs_for_a_day(command, receiver, sender, publish, wait):
    old, receiver.secret = receiver.secret, command("--renew", Webhook.objects.get().pk)
    for _ in range(2):
        publish()
        sender.take_turn()
        wait(sealing.FORMER_SECRET_SIGNS_FOR + clock.SECOND)
    assert len(receiver.taken) == 2
    early, late = receiver.posts
    Verifier(old.strip()).verify(early.body, early.headers)
    with pytest.raises(WebhookVerificationError):
        Verifier(old.strip()).verify(late.body, late.headers)


def test_each_renewed_secret_signs_for_its_own_day(command, receiver, sender, publish, wait):
    secrets = [receiver.secret]
    for _ in range(2):
        secrets.append(command("--renew", Webhook.objects.get().pk))
        wait(13 * clock.HOUR * (len(secrets) == 2))
    for signing in (secrets, secrets[1:]):
        receiver.secret = signing[0]
        publish()
        sender.take_turn()
        post = receiver.posts[-1]
        assert len(post.headers["webhook-signature"].split()) == len(signing)
        for secret in signing:
            Verifier(secret.strip()).verify(post.body, post.headers)
        wait(13 * clock.HOUR)


def test_renewals_are_bounded(command, receiver):
    for _ in range(managing.MOST_RENEWALS_A_DAY):
        command("--renew", Webhook.objects.get().pk)
    with pytest.raises(CommandError, match="at most 10 times a day"):
        command("--renew", Webhook.objects.get().pk)


def test_an_address_that_was_stored_decoded_is_found_and_mended(command):
    secret = command(typed := f"{ADDRESS}=a%3Ab%2Fc")
    Webhook.objects.update(sealed_address=sealing.seal(f"{ADDRESS}=a:b/c"))
    assert command(typed) == secret
    assert sealing.address_of(Webhook.objects.get()) == typed


def test_removing_the_last_reader_stops_the_sending_and_the_feed(
    command, receiver, sender, publish
):
    receiver.answering.clear()
    publish(10)
    assert sender.step()
    command("--remove", Webhook.objects.get().pk)
    assert not sender.step()
    assert not Delivery.objects.exists()
    assert not FeedReader.objects.exists()
