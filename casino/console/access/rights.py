"""The rights that pages ask for, and the groups that ship with the site."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

READ_PLAY = "tables.view_round"  # Also opens private rounds' replays, outside the console.
WATCH_TABLES = "tables.view_table"  # Opens the drawing of a table, outside the console.
READ_PLAYERS = "ledger.view_player"
READ_GAMES = "tables.view_game"
READ_ROOMS = "tables.view_room"
READ_SEASONS = "tables.view_season"
READ_AUDITS = "console.view_audit"
READ_STAFF = "console.view_staffmember"
READ_APPROVALS = "console.view_adjustmentrequest"
READ_LOOKS = "console.view_look"
READ_KEYS = "integration.view_apikey"
READ_WEBHOOKS = "integration.view_webhook"
READ_DELIVERIES = "integration.view_delivery"
READ_SITE_INVITATIONS = "accounts.view_siteinvitation"
INVITE = "accounts.add_siteinvitation"
READ_REPORTS = "console.read_reports"
PROVE_BOOKS = "console.prove_books"
RUN_FLOOR = "console.run_floor"
PROTECT_PLAYERS = "console.protect_players"
ADJUST_BALANCES = "console.adjust_balances"
# No such permission exists, so only a superuser has this right. Anyone who could hand out rights
# could take them all anyway.
MANAGE_STAFF = "console.manage_staff"
CHANGE_SITE = "console.change_site"  # This too is only a superuser's.

_COMMON_RIGHTS = (
    READ_PLAY, WATCH_TABLES, READ_ROOMS, READ_SEASONS, READ_PLAYERS, READ_GAMES, READ_APPROVALS,
    READ_REPORTS,
)  # fmt: skip
_WEBHOOKS = (READ_WEBHOOKS, READ_DELIVERIES)
GROUPS = {
    "Auditor": (
        *_COMMON_RIGHTS,
        PROVE_BOOKS,
        READ_AUDITS,
        READ_STAFF,
        READ_LOOKS,
        READ_KEYS,
        READ_SITE_INVITATIONS,
        *_WEBHOOKS,
    ),
    "Floor manager": (
        *_COMMON_RIGHTS,
        RUN_FLOOR,
        PROTECT_PLAYERS,
        READ_SITE_INVITATIONS,
        INVITE,
        *_WEBHOOKS,
    ),
    "Cashier": (*_COMMON_RIGHTS, ADJUST_BALANCES),
}


def install_groups(**signal: Any) -> None:
    """Creates the shipped groups after each `migrate`, unless the console is not yet migrated."""
    try:
        signal.get("apps", apps).get_model("console", "StaffMember")
    except LookupError:
        return
    # Django may not have made these apps' permissions yet.
    for label in ("accounts", "console", "integration", "tables", "ledger"):
        create_permissions(apps.get_app_config(label), verbosity=0)
    permissions = {
        f"{permission.content_type.app_label}.{permission.codename}": permission
        for permission in Permission.objects.select_related("content_type")
    }
    for name, rights in GROUPS.items():
        group, _ = Group.objects.get_or_create(name=name)
        group.permissions.set([permissions[right] for right in rights])
