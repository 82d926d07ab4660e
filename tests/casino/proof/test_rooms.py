"""A room's result follows from its tables' rounds, even if every hash is made afresh."""

import json

import pytest
from msgspec.structs import replace

from casino.proof.marks import choosing
from casino.proof.models import StoredMark
from ledger import clock, packing
from ledger.models import Event, Pack
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.seating import Member, Seating
from tables.rooms import committing, hosting, house
from tables.rooms.commands import Command as RoomCommand
from tables.rooms.commands import facts_of
from tables.rooms.stream import read_room
from tables.writing import operating, protection, writer
from tables.writing.messages import Request
from tables.writing.unit import unit_of_work
from tests.casino.proof.everything import host_rooms, play_out
from tests.support.party import HouseParty, Party, keep_time
from tests.support.room_table import STACK, RoomTable


@pytest.fixture
def party(db):
    """A tournament of two tables has started."""
    return Party(8, rounds=2).start()


@pytest.fixture
def table(db):
    return RoomTable()


def last_event(room):
    return Event.objects.filter(stream=f"room:{room}").latest("version")


def edit_row(room, **changes):
    """The site goes by a room's row, where the audit goes by its events."""
    row = models.Room.objects.get(id=room)
    row.state = json.dumps(json.loads(row.state) | changes)
    row.save()


def lie(monkeypatch, change):
    """Makes a site that misreports its tables to their rooms, and is otherwise consistent."""
    monkeypatch.setattr(committing, "facts_of", lambda table: change(facts_of(table)))


@pytest.mark.slow
def test_honest_rooms_pass_from_a_mark_left_at_any_moment(
    db, wait, monkeypatch, casino, both, audit_window
):
    audit_window(7)
    commit, audits = hosting.run, [casino("audit")]

    def audit_and_commit(work, room, command):
        if command.type != "advance":
            audits.append(casino("audit", "--new"))
        commit(work, room, command)

    monkeypatch.setattr(hosting, "run", audit_and_commit)
    host_rooms(wait, monkeypatch)
    audits.append(casino("audit", "--new"))
    assert all("Taken on trust" in ran.out for ran in audits[1:])
    for ran in (*audits, *both()):
        assert ran.status == 0, ran.out
    assert "The final standings of 3 rooms follow" in ran.out


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_the_houses_weeks_pass_whether_played_or_not(db, every_check, wait):
    party = HouseParty(3, rounds=1, name="friday", weekly=True, season="Winter")
    house.order(party.id, "remove", None, "Barred", party.players.pop())
    wait(60)
    keep_time()
    play_out(party, wait)
    house.order(house.named("friday"), "stop_repeating", None, "Summer")
    wait(8 * 24 * 3600)
    keep_time()
    endings = [room.ending for room in models.Room.objects.weeks_of("friday")]
    assert endings == ["last_round", "missed"]
    for ran in every_check():
        assert ran.status == 0, ran.out


@pytest.mark.sqlite_only
def test_the_casino_may_pause_and_void_under_a_room(party, every_check, wait):
    operating.void_round(party.tables()[0].id, 1, None, "A dispute")
    operating.set_casino_paused(True, None, "Fire drill")
    hosting.pause(party.id, party.host)
    operating.set_casino_paused(False, None, "All clear")
    hosting.resume(party.id, party.host)
    play_out(party, wait)
    for ran in every_check():
        assert ran.status == 0, ran.out


def test_a_room_is_signed_and_packed_and_its_rewriting_shows(party, wait, keep, both, owner):
    play_out(party, wait)
    kept = keep()
    packing.pack_up_to(clock.now())
    assert Pack.objects.filter(stream=f"room:{party.id}").exists()
    for ran in both(*kept):
        assert ran.status == 0, ran.out
        assert "no matching checkpoint" not in ran.out
    owner.remove(f"room:{party.id}", last_event(party.id).version)
    for ran in both(*kept):
        assert ran.names("[checkpoint]", f"room:{party.id}"), ran.out


@pytest.mark.sqlite_only
def test_a_changed_winner_is_caught(party, every_check, wait, owner):
    play_out(party, wait)
    ending = last_event(party.id)
    first, *others, last = json.loads(ending.payload)["standings"]
    first["player"], last["player"] = last["player"], first["player"]
    owner.edit(ending, standings=[first, *others, last])
    owner.rehash(ending.stream)
    for ran in every_check():
        place = f"[room] {ending.stream}, version {ending.version}:"
        assert ran.names(place, f"have player {first['player']} in place 1"), ran.out
        assert not ran.names("[chain]")
        assert "final standings" not in ran.out


@pytest.mark.sqlite_only
def test_a_winner_made_by_false_facts_is_caught(party, every_check, wait, monkeypatch):
    def enrich(facts):
        members = [
            replace(each, stack=99_999) if each.player == party.host else each
            for each in facts.seating.members
        ]
        return replace(facts, seating=replace(facts.seating, members=tuple(members)))

    lie(monkeypatch, enrich)
    play_out(party, wait)
    assert read_room(party.id).standings[0].chips == 99_999
    for ran in every_check():
        assert ran.names(f"[room] room:{party.id}", party.tables()[0].id, "does not follow")
        assert len(ran.faults) == 1, ran.out


@pytest.mark.sqlite_only
def test_a_room_may_not_end_on_its_stacks_of_an_earlier_round(table, every_check, monkeypatch):
    earlier = facts_of(models.Table.objects.get(id=table.id).current)
    table.deal()
    table.stand()
    lie(monkeypatch, lambda facts: earlier)
    hosting.close(table.room, table.ann.id)
    for ran in every_check():
        assert ran.names(f"version {earlier.version} of table {table.id}", "played on"), ran.out


@pytest.mark.sqlite_only
def test_nor_on_those_from_before_it_closed(table, every_check, monkeypatch, wait):
    earlier = facts_of(models.Table.objects.get(id=table.id).current)
    while table.ann.view["phase"] == "betting":
        table.deal()
    hosting.close(table.room, table.ann.id)
    table.stand()
    lie(monkeypatch, lambda facts: earlier)
    hosting.advance(table.room)
    for ran in every_check():
        assert ran.names(f"at version {earlier.version}", "does not follow"), ran.out


@pytest.mark.parametrize("version", [1000, 2**70])
def test_facts_from_a_version_that_never_was_are_caught(table, both, monkeypatch, version):
    lie(monkeypatch, lambda facts: replace(facts, version=version))
    hosting.renew(table.room, table.ann.id)
    for ran in both():
        assert ran.names("[room]", "does not follow"), ran.out


def test_a_table_left_out_of_the_standings_is_caught(party, both):
    edit_row(party.id, tables=read_room(party.id).tables[:1])
    hosting.close(party.id, party.host)
    for ran in both():
        assert ran.names("[room]", "exactly the room's own tables"), ran.out


def test_a_command_that_the_room_refuses_is_caught(table, both, owner):
    hosting.renew(table.room, table.ann.id)
    event = last_event(table.room)
    owner.edit(event, command=json.loads(event.payload)["command"] | {"actor": table.bob.id})
    owner.rehash(event.stream)
    for ran in both():
        assert ran.names(f"version {event.version}", "The room refuses this `renew`"), ran.out


def test_a_renewal_as_release_0_2_0_stored_it_keeps_its_links_and_passes(db, both):
    party = Party()
    with unit_of_work() as work:
        work.run(committing.lock_room(work, party.id), RoomCommand("renew", party.host))
    assert json.loads(last_event(party.id).payload) == {
        "command": {"type": "renew", "actor": party.host}
    }
    room = read_room(party.id)
    assert room.invitation_label == room.watch_label == f"{party.id}:2"
    hosting.renew(party.id, party.host)
    assert [ran.status for ran in both()] == [0, 0]


def test_another_game_than_the_rooms_is_caught(db, both):
    party = Party()
    edit_row(party.id, game="vegas")
    party.start()
    for ran in both():
        assert ran.names("[room]", "another game"), ran.out


def test_a_member_who_was_kept_out_is_named_as_not_proved(table, both):
    protection.take_break(table.bob.id, clock.HOUR)
    hosting.advance(table.room)
    for ran in both():
        assert ran.status == 0, ran.out
        assert f"closed account: player {table.bob.id} in room:{table.room}" in ran.out


@pytest.mark.slow
def test_a_room_and_its_tables_may_be_verified_by_different_processes(
    party, wait, casino, save, verify_in_parts
):
    play_out(party, wait)
    export = save(casino("export").out)
    verify_in_parts(1, processes=2)
    ran = casino("verify", export)
    assert (ran.status, "standings of 1 room follow" in ran.out) == (0, True), ran.out


@pytest.mark.sqlite_only
@pytest.mark.parametrize("order", ["restack", "pause"])
def test_an_order_that_the_room_never_gave_is_caught(table, every_check, order):
    """Every book still balances, since the table pays the extra stack like any other."""
    fields = {"player": table.bob.id, "stack": 2 * STACK}
    table.order(order, **(fields if order == "restack" else {"scope": "closed"}))
    for ran in every_check():
        assert ran.names(f"[room] table:{table.id}", "No room gave", order), ran.out
        assert len(ran.faults) == 1


@pytest.mark.sqlite_only
def test_a_larger_stack_than_the_room_ordered_is_caught(db, every_check, monkeypatch):
    party, give = Party(rounds=None).start(), committing.in_sequence

    def give_more(orders):
        return give([(table, replace(order, stack=order.stack + 1)) for table, order in orders])

    monkeypatch.setattr(committing, "in_sequence", give_more)
    party.admit()
    for ran in every_check():
        assert ran.names("No room gave", '"stack":10001'), ran.out
        assert ran.names(f"room:{party.id}", "did not take", '"stack":10000')


@pytest.mark.sqlite_only
@pytest.mark.parametrize("exists", [True, False])
def test_a_table_cannot_claim_a_room_that_did_not_open_it(table, every_check, exists):
    room = table.room if exists else "0123456789"
    seating = Seating(room, None, (Member(1, table.ann.id, STACK),))
    game = models.Game.objects.get(name="classic").current
    writer.submit([Request(f"room-{room}-2", Command("open", game=game, seating=seating))])
    for ran in every_check():
        assert ran.names(f"[room] table:room-{room}-2, version 1", "No room gave"), ran.out


def test_edited_projections_are_caught_and_rebuilt(party, wait, casino):
    play_out(party, wait)

    def rows():
        return list(models.Room.objects.values()), set(models.Member.objects.values_list())

    before, members = rows(), models.Member.objects.filter(room=party.id)
    state = json.loads(before[0][0]["state"])
    state["standings"].reverse()
    models.Room.objects.update(state=json.dumps(state))
    members.filter(player=party.host).update(place=9)
    members.filter(player=party.players[1]).delete()
    models.Member.objects.create(room_id="0123456789", player_id=party.host, joined_at=1)
    ran = casino("audit")
    assert ran.names("tables_room", "another state")
    assert ran.names("tables_member", "place 9")
    assert ran.names("tables_member", "is missing")
    assert ran.names("room:0123456789", "follows from no event")
    assert [casino(command).status for command in ("rebuild", "audit")] == [0, 0]
    assert rows() == before


def test_a_room_and_its_tables_pass_in_their_own_slices(party, wait, casino, monkeypatch):
    play_out(party, wait)
    assert casino("audit").status == 0
    models.Member.objects.filter(player=party.host).update(place=9)
    assert casino("audit", "--new").status == 0
    for kind, faults in (("table:", 0), ("stack:", 0), ("room:", 1)):
        monkeypatch.setattr(
            "casino.proof.marks.choosing.slice_of",
            lambda name, kind=kind: next_slice() if name.startswith(kind) else choosing.SLICES,
        )
        ran = casino("audit", "--slice")
        assert "Taken on trust" in ran.out
        assert len(ran.faults) == faults, ran.out


def next_slice():
    return json.loads(StoredMark.objects.get().text)["next_slice"]
