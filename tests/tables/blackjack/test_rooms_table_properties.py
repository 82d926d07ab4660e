"""What holds at a room's table after any seeded run of plays and orders."""

from collections import Counter, defaultdict

import pytest

from casino.proof.checks.records import check_record, read_record
from ledger import clock
from ledger.codec import encode
from tables.blackjack import events as e
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.evolve import evolve
from tables.blackjack.fair import KeyedDealer
from tables.blackjack.record import Step, round_record
from tables.blackjack.state import Table
from tests.support.bare_page import as_json
from tests.support.generated_play import generated_room_play

DEALER = KeyedDealer(b"key", lambda: "nonce")


@pytest.fixture(scope="module")
def played():
    return list(generated_room_play(120, 70, DEALER))


def chips_received(event):
    if isinstance(event, e.Staked):
        return -event.amount
    return event.paid if isinstance(event, e.Settled) else getattr(event, "amount", 0)


def test_each_stack_is_the_sum_of_its_events_and_never_overdrawn(played):
    wallets, seen = defaultdict(Counter), set()
    for table, events, states, _ in played:
        wallet = wallets[table.id]
        for event in events:
            seen.add(type(event))
            if received := chips_received(event):
                wallet[event.player] += received
                assert wallet[event.player] >= 0
        assert [states[-1].free_chips(n) for n in (1, 2, 3)] == [wallet[n] for n in (1, 2, 3)]
    assert seen >= {e.HandDoubled, e.InsuranceSettled, e.StakesRefunded, e.MemberRestacked}


def test_a_table_follows_from_its_last_opening_alone(played):
    folded = {}
    for table, events, states, now in played:
        state = folded.get(table.id, table)
        for event in events:
            if isinstance(event, e.RoundOpened):
                state = Table(table.id, state.version)
            state = evolve(state, event, now)
        assert state == states[-1]
        folded[table.id] = state


def test_everyone_who_is_in_plays_every_round_of_a_tournament(played):
    deals = [
        table
        for _, events, states, _ in played
        for event, table in zip(events, states, strict=True)
        if isinstance(event, e.BetsClosed) and table.in_tournament
    ]
    assert len(deals) > 100
    for table in deals:
        expected = [(member.spot, member.player) for member in table.members_in]
        assert [(spot.number, spot.player) for spot in table.spots] == expected


def test_from_any_state_the_clock_and_the_room_alone_end_a_tournament(played):
    started = [(states[-1], now) for _, _, states, now in played if states[-1].in_tournament]
    assert len(started) > 500
    for table, now in started[::3]:
        due, settled = table.seating.rounds_left, 0
        # The open round may wait for seven answers and seven turns; a later one takes three orders.
        for _ in range(len(table.paused_by) + 14 + 3 * due):
            if table.finished:
                break
            if table.paused_by:
                command = Command("resume", scope=table.paused_by[0])
            elif table.waiting:
                command = Command("go_on", round=table.round)
            else:
                command, now = Command("time_out"), max(now, table.deadline)
            events, states = decide(table, command, now, DEALER)
            settled += sum(isinstance(event, e.RoundSettled) for event in events)
            table = states[-1]
        assert (table.finished, table.waiting, table.deadline) == (True, True, None)
        assert settled == due or (settled < due and not table.members_in)


def records_of(played):
    steps = []
    for _, events, states, now in played:
        for event, table in zip(events, states, strict=True):
            steps = [] if isinstance(event, e.RoundOpened) else steps
            steps.append(Step(event, now, table))
            if isinstance(event, e.RoundSettled | e.RoundVoided):
                published = [
                    {"version": state.version, "type": each.type, "at": clock.iso(at)}
                    | as_json(each)
                    for each, at, state in steps
                ]
                yield as_json({**round_record(steps), "events": published})


def faults_in(record):
    return check_record(read_record(encode(record))).fault_count


def test_every_rounds_record_verifies_alone_and_a_forged_one_does_not(played):
    records = list(records_of(played))[:200]
    assert [faults_in(record) for record in records] == [0] * 200
    honest = next(
        record
        for record in records
        if record["events"][1]["type"] == "bet_placed" and record["events"][1].get("automatic")
    )
    assert honest["room"] == "evening"
    assert faults_in(honest | {"room": "another"})
    honest["events"][0]["seating"]["rounds_left"] = None
    assert faults_in(honest)
