import os
import shlex
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

import ifaddr
import segno
from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse

from casino.console import alarms
from casino.console.access import staff
from casino.management.base import CasinoCommand, unusable, whole_number
from casino.management.installation import RESTORE_MARKER, claim_data_folder, prepare_database
from casino.serving import processes, web
from casino.serving.supervisor import PartFailedError
from ledger.models import Player
from tables.reading import lobby
from tables.writing.unit import notice_rollback


class Command(CasinoCommand):
    help = "Runs the whole site. Without REDIS_URL it runs the Celery worker and beat too."
    needs_database = False  # `handle` opens the database itself, once the port is known to be free.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=whole_number(0, 65_535), default=8000)
        parser.add_argument("--host", type=ip_address, default="127.0.0.1", help="address to bind")
        parser.add_argument("--workers", type=whole_number(1, 64), default=1, help="web processes")
        parser.add_argument("--lan", action="store_true", help="let the local network play")

    def handle(self, *args: Any, port: int, host: Any, lan: bool, **options: Any) -> None:
        _refuse_unsafe(host.is_loopback, lan)
        alarms.check_receiver()
        listener = web.listen("0.0.0.0" if lan else str(host), port)
        if lan:
            _open_to_lan()
        if connection.vendor == "sqlite":
            claim_data_folder(alone=False)
        if settings.DATA_DIR.joinpath(RESTORE_MARKER).exists():
            raise unusable("A restore was cut short. Run `casino restore` again.")
        prepare_database(check_key=True)
        # After a rollback, a revoked key would otherwise work until the first heartbeat.
        notice_rollback()
        self._greet(listener.getsockname()[1], "127.0.0.1" if host.version == 4 else "[::1]")
        connection.close()
        try:
            processes.run(listener, options["workers"])
        except PartFailedError as error:
            raise CommandError(error) from error
        if connection.vendor == "sqlite":
            # The last connection to close moves SQLite's log into the database's own file.
            connection.ensure_connection()
            connection.close()
        self.stderr.write("Stopped.", style_func=str)

    def _greet(self, port: int, loopback: str) -> None:
        site, say = settings.PUBLIC_URL or f"http://{loopback}:{port}", self.stdout.write
        say(f"Vingt-et-un\n  Play     {site}/\n  Console  {site}/admin/")
        if password := staff.create_first_operator():
            say(f"  Operator {staff.FIRST_OPERATOR}\n  Password {password}  (shown once)")
        name = Player.objects.filter(is_superuser=True).values_list("username", flat=True).first()
        say(f"  To reset an operator's password: casino operator {shlex.quote(name or 'NAME')}")
        if settings.REDIS_URL:
            say("  Clocks run in `casino worker`, which must be running too.")
        if settings.LAN_ADDRESSES:
            is_open = any(table["id"] == "classic" for table in lobby.listings()[0])
            page = reverse("table", args=["classic"]) if is_open else reverse("lobby")
            link = f"http://{settings.LAN_ADDRESSES[0]}:{port}{page}"
            say(f"  Friends on this network join at {link}")
            segno.make(link).terminal(self.stdout._out, compact=True)
        self.stdout.flush()


def _refuse_unsafe(loopback: bool, lan: bool) -> None:
    if lan and settings.PUBLIC_URL:
        raise unusable("--lan serves plain HTTP, so it cannot be used with CASINO_PUBLIC_URL.")
    if not (loopback or lan or settings.PUBLIC_URL):
        raise unusable(
            "Serving beyond this machine needs CASINO_PUBLIC_URL, the site's https:// address. "
            "For friends on your own network, use --lan."
        )
    if settings.PUBLIC_URL and not settings.PROXIES:
        raise unusable(
            "CASINO_PUBLIC_URL needs CASINO_PROXIES, the address of the proxy that serves HTTPS."
        )


def _open_to_lan() -> None:
    found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    addresses = [ip_address(text) for text in found if isinstance(text, str)]
    local = [str(a) for a in addresses if not (a.is_loopback or a.is_global or a.is_link_local)]
    if not local:
        raise unusable("This machine has no address on a local network.")
    # The join link uses the first address, and 192.168.x.x is the likeliest to be the Wi-Fi's.
    local.sort(key=lambda address: not address.startswith("192.168."))
    # A process that is not forked reads its settings from the environment.
    os.environ["CASINO_LAN_ADDRESSES"] = " ".join(local)
    settings.LAN_ADDRESSES = local
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *local]
    settings.SECURE_CROSS_ORIGIN_OPENER_POLICY = None
