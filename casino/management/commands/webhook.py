from argparse import ArgumentParser
from typing import Any

from casino.console.times import moment_text
from casino.integration.models import Webhook
from casino.integration.webhooks import managing, sealing
from casino.management.base import CasinoCommand, unusable, whole_number
from casino.management.installation import require_data_folder
from casino.management.recording import add_reason, recorded


class Command(CasinoCommand):
    help = "Has each new item of the feed posted to URL, and prints the signing secret."
    may_create_site = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", nargs="?", metavar="URL")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--list", action="store_true", help="list the webhooks and their ids")
        for name, text in {
            "--move": "give this webhook the address URL, keeping its secret and what waits",
            "--renew": "print a new secret; the old one also signs for a day",
            "--remove": "remove this webhook and its deliveries",
        }.items():
            action.add_argument(name, type=whole_number(1, 2**31 - 1), metavar="ID", help=text)
        add_reason(parser)

    def handle(self, *args: Any, url: str | None, reason: str, **options: Any) -> None:
        if (url is not None) == any(options[name] for name in ("list", "renew", "remove")):
            raise unusable("Give a URL, --move ID URL, --list, --renew ID or --remove ID.")
        if options["list"]:
            for webhook in Webhook.objects.order_by("id"):
                self.stdout.write(_line(webhook))
        elif options["remove"]:
            webhook = managing.find(options["remove"])
            with recorded(f"webhook --remove {webhook.pk} ({webhook.origin})", reason):
                managing.remove(webhook)
            self.stdout.write(f"{webhook} is removed.")
        else:
            # A mistyped folder would get a new key, and so print a secret that the site does not
            # use.
            require_data_folder()
            if url is None:
                webhook = _renew(options["renew"], reason)
            else:
                webhook = _set_address(url, options["move"], reason)
            self.stdout.write(sealing.secrets_of(webhook)[0])


def _renew(number: int, reason: str) -> Webhook:
    webhook = managing.find(number)
    with recorded(f"webhook --renew {number} ({webhook.origin})", reason):
        managing.renew(webhook)
    return webhook


def _set_address(url: str, moved: int | None, reason: str) -> Webhook:
    """Reuses the webhook that already posts to the address, so a script can be run twice."""
    address = managing.parse_address(url)
    if not moved:
        with recorded(f"webhook {address.origin()}", reason):
            webhook = managing.posting_to(address) or managing.add(address)
            if webhook.is_stopped or sealing.address_of(webhook) != str(address):
                managing.move(webhook, address)
            return webhook
    webhook = managing.find(moved)
    with recorded(f"webhook --move {moved} {address.origin()} (was {webhook.origin})", reason):
        managing.move(webhook, address)
    return webhook


def _line(webhook: Webhook) -> str:
    columns = [str(webhook.pk), webhook.origin, f"added {moment_text(webhook.created_at)}"]
    return "\t".join([*columns, webhook.state, webhook.problem]).rstrip()
