"""A tournament's table under what the casino asks of every table."""

import pytest
from django.core.management import call_command

from tables.blackjack.rules import Rules
from tables.writing import operating
from tests.support.party import Party

pytestmark = pytest.mark.django_db


def test_a_tournament_outlasts_new_rules_a_pause_and_a_restore(wait):
    party = Party(2, rounds=5).start()

    def progress():
        [table] = party.tables()
        return table.round, table.seating.rounds_left, table.game.rules.min_bet

    operating.save_game("classic", Rules(min_bet=500), None, "Higher stakes")
    operating.set_game_retired("classic", True, None, "No longer offered")
    operating.set_casino_paused(True, None, "Maintenance")
    wait(600)
    assert progress() == (1, 5, 100)
    operating.set_casino_paused(False, None, "Done")
    wait(10)
    assert progress() == (1, 5, 100)
    wait(6)
    assert progress() == (2, 4, 100)
    operating.record_restore("From a backup")
    assert progress() == (3, 4, 100)
    call_command("audit")
