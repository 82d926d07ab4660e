"""Fills a site with real rounds. The functions run in the site's process, through `Site.python`."""

import random
import time
from functools import cache

import time_machine
from django.core.management import call_command
from django.db import connection

from casino.proof.checkpoints.signing import sign_checkpoint
from ledger.models import Player
from ledger.refusals import unless_already_so
from ledger.wallets.commands import Adjust, Welcome
from ledger.wallets.decide import WELCOME_CENTS, Holder
from ledger.wallets.stream import WalletStream
from tables import models
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.rules import Rules
from tables.coaching import stored_odds
from tables.reading import lobby
from tables.writing import bots, operating, players
from tables.writing.rolling_up import roll_up
from tables.writing.unit import unit_of_work

VETERAN = "veteran"
EVENTS_PER_ROUND = 20  # About what a bot's round takes.
REGULARS = 64
PLAYERS_AT_A_SITTING = 4
ROUNDS_A_MINUTE = 4 * PLAYERS_AT_A_SITTING
MOST_MINUTES_AT_A_SITTING = 8
_TURN_SECONDS = 3
DAY_SECONDS = 24 * 60 * 60


def grow_empty() -> None:
    call_command("migrate", verbosity=0)
    for game in lobby.games():
        stored_odds.get_or_calculate(game.current.rules, odds_for)


def grow_old(events: int, days: int) -> None:
    """Opens a new site `days` ago, and spreads about this many events over the days since.

    The same regulars play throughout, a few at each sitting, and each minute of a sitting gets its
    checkpoint. Two sites with as many events a day therefore differ only in age.
    """
    rounds, chance = events // EVENTS_PER_ROUND, random.Random(0)
    sittings = max(rounds // (ROUNDS_A_MINUTE * MOST_MINUTES_AT_A_SITTING), min(days, rounds))
    opened, interval = time.time() - days * DAY_SECONDS, days * DAY_SECONDS / sittings
    with time_machine.travel(opened, tick=False) as traveller:
        grow_empty()
        stop_waiting_for_the_disk()
        regulars = bots.enrol(REGULARS, rounds // REGULARS)
        for sitting in range(sittings):
            traveller.move_to(max(opened + (sitting + chance.random() / 2) * interval, time.time()))
            seated = chance.sample(regulars, PLAYERS_AT_A_SITTING)
            due = rounds * (sitting + 1) // sittings - rounds * sitting // sittings
            for played in range(0, due, ROUNDS_A_MINUTE):
                minute_ends = time.time() + 60
                count = min(due - played, ROUNDS_A_MINUTE)
                bots.play_with(seated, count, lambda done: traveller.shift(_TURN_SECONDS))
                traveller.move_to(max(minute_ends, time.time()))
                sign_checkpoint()
    roll_up()


def stop_waiting_for_the_disk() -> None:
    """This lasts only as long as the connection, so no measure runs with it."""
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous = OFF" if sqlite else "SET synchronous_commit = off")


def give_veteran(rounds: int) -> None:
    """Gives one player this many rounds. Playing at many tables at once makes it take minutes."""
    player = Player.objects.named(VETERAN).first() or players.enrol(name=VETERAN, cents=10**10)
    strategy = cache(lambda rules: stored_odds.get_or_calculate(rules, odds_for).strategy)
    seats = []
    for number in range(32):
        with unless_already_so():  # A larger veteran's site is grown from a smaller one's.
            operating.save_game(f"side-{number}", Rules(shuffle_seconds=0), None, "benchmark")
        table = operating.open_private_table(player.pk, f"side-{number}")
        seats.append(bots.Bot(player.pk, [table], strategy, random.Random(number)))
    played = models.Seat.objects.filter(player=player).count()
    bots.play_with(seats, rounds - played, lambda done: None)


def open_wallets(count: int) -> None:
    """Opens this many wallets two days ago, and uses them all again yesterday and today."""
    with time_machine.travel(time.time() - 2 * DAY_SECONDS, tick=False) as traveller:
        grow_empty()
        guests = Player.objects.bulk_create(Player(username=f"p{n}") for n in range(count))
        with unit_of_work() as work:
            wallets = [work.begin(WalletStream, guest.pk) for guest in guests]
            for wallet in wallets:
                wallet.holder = Holder(is_outside=False, is_closed=False)  # This saves a query.
                work.run(wallet, Welcome(WELCOME_CENTS))
            for _ in range(2):
                traveller.shift(DAY_SECONDS)
                for wallet in wallets:
                    work.run(wallet, Adjust(100, None, "benchmark", None))
    roll_up()
