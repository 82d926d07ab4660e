"""Fills a site with real rounds. The functions run in the site's process, through `Site.python`."""

import random
from functools import cache

from django.db.models import Sum

from ledger.models import Player, Wallet
from tables import models
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.rules import Rules
from tables.coaching import stored_odds
from tables.reading import lobby
from tables.writing import bots, operating, players

VETERAN = "veteran"
# This is a little more than a bot's round takes, so the site does not grow far past its size.
EVENTS_PER_ROUND = 21


def events() -> int:
    heads = (models.Table, Wallet, models.Game, models.Casino)
    return sum(head.objects.aggregate(n=Sum("version", default=0))["n"] for head in heads)


def grow_to(size: int) -> None:
    for game in lobby.games():
        stored_odds.get_or_calculate(game.current.rules, odds_for)
    while (missing := size - events()) > 0:
        rounds = missing // EVENTS_PER_ROUND + 20
        bots.play(rounds, min(max(rounds // 200, 8), 256), lambda done: None)


def give_veteran(rounds: int) -> None:
    """Gives one player this many rounds. Playing at many tables at once makes it take minutes."""
    player = Player.objects.named(VETERAN).first() or players.enrol(name=VETERAN, cents=10**10)
    strategy = cache(lambda rules: stored_odds.get_or_calculate(rules, odds_for).strategy)
    seats = []
    for number in range(32):
        game = operating.save_game(f"side-{number}", Rules(shuffle_seconds=0), None, "benchmark")
        table = operating.open_private_table(player.pk, game.name)
        seats.append(bots.Bot(player.pk, [table], strategy, random.Random(number)))
    played = models.Seat.objects.filter(player=player).count()
    bots.play_with(seats, rounds - played, lambda done: None)
