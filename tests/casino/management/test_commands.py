import logging
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from casino.serving.logs import HideSecrets
from ledger.models import Event, Player
from tables import models
from tables.writing import players
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db


def casino(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_game_changes_only_the_rules_that_it_is_given():
    casino("game", "Mine", "decks=2", "surrender=True")
    assert "surrender=true" in casino("game", "mine", "decks=4")
    assert "version 2" in casino("game", "mine", "decks=4")
    casino("table", "corner", "--game", "mine")
    assert models.Table.objects.get(id="corner").current.game.rules.decks == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("game classic decks=9", "decks"),
        ("game classic decks=2.5", "decks"),
        ("game classic decks", "KEY=VALUE"),
        ("game classic jokers=2", "jokers"),
        ("game classic min_bet=150", "multiple of 100"),
        ("game classic max_bet=" + "9" * 40, "max_bet"),
        ("game classic decks=1", "7 spots"),
        ("game a/b", "not a name"),
        ("table classic --game classic", "already open"),
        ("table p1g1 --game classic", "private"),
        ("table new --game poker", "no game named"),
        ("referee nowhere.jsonl", "nowhere.jsonl"),
        ("replace_key", "in place"),
    ],
)
def test_unusable_input_exits_2_names_the_cause_and_writes_nothing(arguments, cause):
    events = Event.objects.count()
    with pytest.raises(CommandError, match=cause) as error:
        casino(*arguments.split())
    assert (error.value.returncode, Event.objects.count()) == (2, events)


def test_tokens_makes_players_with_the_chips_asked_for():
    tokens = casino("tokens", "3", "--chips", "7").split()
    holders = players.token_holders([players.token_digest(token) for token in tokens]).values()
    assert [Player.objects.get(pk=pk).wallet.balance for pk in holders] == [700] * 3


def test_operator_resets_a_password_but_never_promotes_a_player():
    first, second = (casino("operator", name).split()[-1] for name in ("Pit", "pit"))
    operator = Player.objects.get(is_superuser=True)
    assert (operator.check_password(first), operator.check_password(second)) == (False, True)
    with pytest.raises(CommandError, match="player's name"):
        casino("operator", Gambler().player.username)


def test_the_migrations_match_the_models():
    assert "No changes" in casino("makemigrations", "--check", "--dry-run")


def test_the_log_hides_whatever_looks_like_a_secret():
    error = ValueError("ab" * 32)
    record = logging.makeLogRecord(
        {"msg": "at %s", "args": ("/reset/" + "c" * 32,), "exc_info": (ValueError, error, None)}
    )
    HideSecrets().filter(record)
    assert logging.Formatter().format(record) == "at /reset/[hidden]\nValueError: [hidden]"
