"""Each form post and operator's action, on a small site and on a large one in turn."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any, TypeAlias

from benchmarks.form_filling import FormFiller, Post
from benchmarks.ledgers import Ledgers
from tests.support.site import SIGN_IN
from tests.support.stacks import Stack

TURNS = 5
_SITES = ("100k", "1m"), ("new_club", "old_club")
_PASSWORDS = "brass lantern 21", "copper kettle 21"
_PREPARE = f"""
from casino.accounts.access.reset_tokens import ResetTokens
from casino.accounts.access import guest_links, site_invitations
from casino.console import inviting
from casino.website import daily_ten
from django.db.models import Count
from django.utils.http import urlsafe_base64_encode
from msgspec.structs import replace
from ledger import clock
from ledger.codec import encode
from tables.models import Game, Incident, Seat
from tables.rooms import house
from tables.rooms.stream import read_room
from tables.writing import operating, players
from tests.support.gambler import Gambler
from tests.support.party import HouseParty
busiest = Seat.objects.values("player").annotate(n=Count("number")).latest("n")["player"]
player = Player.objects.get(pk=busiest)
player.is_bot = False
player.set_password("an old hand")
player.save()
alone = Gambler.__new__(Gambler)
alone.id, alone.table = busiest, operating.open_private_table(busiest, "classic")
alone.play_round()  # A club's site has only rooms' rounds, which cannot be shared.
own = Seat.objects.filter(player=player, voided=False).exclude(table__startswith="room-")
staff = [Player.objects.create_superuser(name) for name in ("pit", "second")]
alarms = [Incident.objects.create(at=clock.now(), kind="set_aside") for _ in range({TURNS})]
gamblers = [Gambler() for _ in range({TURNS})]
for gambler in gamblers:
    gambler.bet()
forgetful = [Player.objects.create_user(f"forgetful{{n}}", password="lost") for n in range({TURNS})]
link = lambda who: "/".join(
    ["/reset", urlsafe_base64_encode(b"%d" % who.pk), ResetTokens().make_token(who)]
)
rules = Game.objects.get(name="vegas").current.rules
parties = [HouseParty(8, seconds=3600, season=f"Cup {{n}}") for n in range({TURNS})]
invitations = [inviting.make(1, 7, None, "A benchmark") for _ in range({TURNS})]
daily_ten.hands_of(clock.today())
print(json.dumps({{
    "tournaments": [(party.id, party.players[0]) for party in parties],
    "ways_to_join": [house.invitation_to(read_room(party.id)) for party in parties],
    "invitations": [(each.pk, site_invitations.path_of(each)) for each in invitations],
    "guest_links": [guest_links.path_for(players.enrol()) for _ in range({TURNS})],
    "open_rounds": [f"{{gambler.table}}-1" for gambler in gamblers],
    "broke": [session_of(players.enrol(cents=1)) for _ in range({TURNS})],
    "reset_links": [link(who) for who in forgetful],
    "rules": [encode(replace(rules, turn_seconds=30 + n)).decode() for n in range({TURNS})],
    "player": busiest,
    "round": own.earliest("ended_at").round_id,
    "session": session_of(player),
    "consoles": [session_of(member, console=True) for member in staff],
    "member": Player.objects.create_user("third", is_staff=True).pk,
    "alarms": [alarm.pk for alarm in alarms],
}}))
"""

# Yields one turn's posts, each with its name and its sender. It is given the site's port, what
# `_PREPARE` printed, and the turn's number.
Script: TypeAlias = Callable[[int, dict[str, Any], int], Iterator[tuple[str, FormFiller, Post]]]


def _as_players(
    port: int, site: dict[str, Any], turn: int
) -> Iterator[tuple[str, FormFiller, Post]]:
    name, (first, second) = f"Newcomer {turn}", _PASSWORDS
    newcomer, old_hand = FormFiller(port), FormFiller(port, f"sessionid={site['session']}")
    changed = {"password": first, "new_password1": second, "new_password2": second}
    email = {"email": f"player{turn}@example.org", "password": first}
    for label, post in {
        "Play now": Post("/", action="/play"),
        "name": Post("/account/name", {"username": name}),
        "sign-up": Post("/signup", {"password1": first, "password2": first}),
        "e-mail": Post("/account/email", email),
        "password": Post("/account/password", changed),
        "sign-out": Post("/logout", action="/logout"),
        "sign-in": Post("/login", {"username": name, "password": second}),
        "break": Post("/account/limits", {"days": "1", "confirm": "on"}, "/account/break"),
        "closing": Post("/account/close", {"password": second, "confirm": "on"}),
    }.items():
        yield label, newcomer, post
    replay = f"/rounds/{site['round']}"
    for label, post in {
        "limits": Post("/account/limits", {"daily_stake": str(1000 - turn)}),
        "API token": Post("/account", {"label": name}, shows=name),
        "share": Post(replay, action=f"{replay}/share", shows="key="),
        "revoke a link": Post("/account", action=f"/account/links/{site['round']}/revoke"),
        "language": Post("/lobby", {"language": "en"}, "/language"),
        "daily ten": Post("/daily", {"move": "stand"}),
        "join a tournament": Post(site["ways_to_join"][turn]),
    }.items():
        yield label, old_hand, post
    top_up = Post("/lobby", action="/account/top-up", then_shows="topped you up")
    yield "top-up", FormFiller(port, f"sessionid={site['broke'][turn]}"), top_up
    reset = Post(site["reset_links"][turn], changed, then_shows="password is changed")
    yield "password reset", FormFiller(port), reset
    yield "make a room", FormFiller(port), Post("/rooms/new", {"username": f"Host {turn}"})
    yield "play against bots", FormFiller(port), Post("/rooms/new", {"against_bots": "on"})
    yield "Play now, invited", FormFiller(port), Post(site["invitations"][turn][1], action="/play")
    yield "move a guest", FormFiller(port), Post(site["guest_links"][turn])


def _as_staff(port: int, site: dict[str, Any], turn: int) -> Iterator[tuple[str, FormFiller, Post]]:
    pit, second = (FormFiller(port, f"consoleid={key}") for key in site["consoles"])
    player, table = f"players/{site['player']}", f"tables/extra-{turn}"
    rules, seconds = site["rules"][turn], str(30 + turn)
    room, entrant = site["tournaments"][turn]
    tomorrow = f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%dT%H:%M}"

    def action(page: str, shows: str = "", **fields: str) -> Post:
        return Post(f"/admin/{page}/", {"reason": "A benchmark", **fields}, shows=shows)

    for label, post in {
        "adjust": action(f"{player}/adjust", amount="1"),
        "a player's limits": action(f"{player}/limits", daily_loss=str(1000 - turn)),
        "suspend": action(f"{player}/suspend"),
        "lift a suspension": action(f"{player}/reinstate"),
        "note": action(f"{player}/note"),
        "reset link": action(f"{player}/reset-link", shows="/reset/"),
        "open a table": action("tables/_new", table=f"extra-{turn}", game="classic"),
        "a table's game": action(f"{table}/game", game="vegas"),
        "pause a table": action(f"{table}/pause"),
        "resume a table": action(f"{table}/resume"),
        "close a table": action(f"{table}/close"),
        "reopen a table": action(f"{table}/reopen"),
        "void a round": action(f"rounds/{site['open_rounds'][turn]}/void"),
        "preview rules": action("games/vegas/change", shows="saved yet", turn_seconds=seconds),
        "save rules": action("games/vegas/change", turn_seconds=seconds, previewed=rules),
        "pause the casino": action("tables/_pause"),
        "resume the casino": action("tables/_resume"),
        "retire a game": action("games/classic/retire"),
        "reinstate a game": action("games/classic/reinstate"),
        "acknowledge": action("alarms/acknowledge", alarms=str(site["alarms"][turn])),
        "add staff": action("staff/add", shows="shown once", name=f"hand{turn}"),
        "staff rights": action(
            f"staff/{site['member']}/rights", roles=("Auditor", "Cashier")[turn % 2]
        ),
        "reset staff": action(f"staff/{site['member']}/reset", shows="shown once"),
        "the site's look": action("site", name=f"Club {turn}"),
        "make an invitation": action("invitations/make"),
        "withdraw an invitation": action(f"invitations/{site['invitations'][turn][0]}/withdraw"),
        "make a tournament": action("rooms/make", called=f"Night {turn}", starts_at=tomorrow),
        "renew its links": action(f"rooms/{room}/renew"),
        "remove a member": action(f"rooms/{room}/remove", member=str(entrant)),
        "start it": action(f"rooms/{room}/start"),
        "close it": action(f"rooms/{room}/close"),
        "end a season": action(f"seasons/Cup%20{turn}/end"),
        "rename": action(f"{player}/rename", username=f"Old Hand {turn}"),
        "free a name": action(f"{player}/free-name"),
        "close an account": action(f"players/{entrant}/close"),
        "ask for approval": action(f"{player}/adjust", amount="20000"),
    }.items():
        yield label, pit, post
    yield "approve", second, action(f"approvals/{turn + 1}/approve")


def _start(running: Stack) -> tuple[int, dict[str, Any]]:
    prepared = json.loads(running.site.python(SIGN_IN + _PREPARE))
    running.start()
    return running.site.port, prepared


def _compare(ledgers: Ledgers, script: Script, small: str, large: str) -> Iterator[str]:
    with ledgers.copy_of(small) as one, ledgers.copy_of(large) as other:
        sites, turns = [_start(one), _start(other)], defaultdict[str, list[list[float]]](list)
        for turn in range(TURNS):
            for steps in zip(*(script(*site, turn) for site in sites), strict=True):
                turns[steps[0][0]].append([sender.send(post) for _, sender, post in steps])
    for label, times in turns.items():
        before, after = (median(each) * 1000 for each in zip(*times, strict=True))
        yield f"{label}, {large}: {before:.1f} ms, then {after:.1f} ms, {after / before:.2f}x"


def of_players(ledgers: Ledgers) -> Iterator[str]:
    """Times players' forms on a site of 100,000 events, then of 1,000,000, and in two clubs."""
    for sites in _SITES:
        yield from _compare(ledgers, _as_players, *sites)


def of_operators(ledgers: Ledgers) -> Iterator[str]:
    """Times the console's actions on the same sites."""
    for sites in _SITES:
        yield from _compare(ledgers, _as_staff, *sites)
