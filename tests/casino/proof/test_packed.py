"""A packed site reads, plays and proves as it did before."""

import re

import pytest
from django.test import Client

from casino.proof import tasks
from ledger import clock, packing, packs, store
from ledger.models import Event, Pack, Player
from tables import models
from tables.writing import rollbacks
from tests.casino.proof import everything
from tests.support import console_tour
from tests.support.gambler import Gambler


@pytest.fixture(autouse=True)
def _short_packs(pack_size):
    pack_size(20)


def text_of(response):
    assert response.status_code == 200, response.request["PATH_INFO"]
    tokens = r'nonce="[^"]*"|\b[A-Za-z0-9]{64}(?<![0-9a-f]{20})\b'
    return re.sub(tokens, "", response.getvalue().decode(errors="replace"))


@pytest.mark.slow
def test_every_command_and_page_gives_what_it_gave(db, casino, wait, monkeypatch, console_client):
    everything.make_history(wait, monkeypatch)
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)
    seat = models.Seat.objects.filter(table="corner").order_by("number", "player").first()
    player, console = Client(), console_client()
    player.force_login(
        Player.objects.get(pk=seat.player_id), "django.contrib.auth.backends.ModelBackend"
    )
    own = ["/history", "/statement", "/statement.csv", "/api/v1/rounds", "/tables/corner/reasons"]
    for round in models.Seat.objects.filter(player=seat.player_id).order_by("number")[:3]:
        own += [f"/rounds/{round.round_id}", f"/api/v1/rounds/{round.round_id}"]
    # These pages list what looking at pages and running commands leaves behind, or a new secret.
    changing = re.compile("look|index|significant|audit|second-factor|member")
    tour = [path for name, path in console_tour.addresses().items() if not changing.search(name)]
    tour += [console_tour.address("significant", kind=kind) for kind in ("floor", "adjustments")]

    console.get(console_tour.address("player", seat.player_id))  # This puts Who looked in the menu.

    def outputs():
        commands = {name: casino(name) for name in ("audit", "export", "rebuild")}
        assert [ran.status for ran in commands.values()] == [0, 0, 0]
        pages = {path: text_of(player.get(path)) for path in own}
        return commands | pages | {path: text_of(console.get(path)) for path in tour}

    before = outputs()
    assert casino("pack", "--older-than", 1).out == "Nothing was packed.\n"
    assert casino("pack", "--older-than", 0).out.startswith("Packed ")
    assert Event.objects.count() <= 2 * Event.objects.filter(version=1).count()
    after = outputs()
    for name in before:
        assert after[name] == before[name], name


def test_only_events_older_than_the_days_are_packed(played, casino, wait):
    old = played.view["version"]
    wait(2 * 86_400)
    played.play_round()
    assert casino("pack", "--older-than", 1).status == 0
    rows = Event.objects.filter(stream=played.stream).order_by("version")
    assert [row.version for row in rows[:2]] == [1, old + 1]


def test_a_packed_command_that_is_sent_again_changes_nothing(db, casino):
    gambler = Gambler()
    request = gambler.request("bet", bets={1: 1000})
    first = gambler.submit(request)
    gambler.play_round()
    casino("pack", "--older-than", 0)
    view = gambler.view
    assert not Event.objects.filter(payload__contains=request.command.id)
    assert gambler.submit(request)["events"] == first["events"]
    assert (gambler.view["version"], gambler.view["you"]) == (view["version"], view["you"])


def test_checkpoints_hold_across_packing_and_play_goes_on(played, casino, both, keep):
    kept = keep()
    played.play_round()
    played.deal()
    casino("pack", "--older-than", 0)
    later = keep()
    while played.view["phase"] in ("insurance", "playing"):
        played.play("pass" if played.view["phase"] == "insurance" else "stand")
    assert [ran.status for ran in (*both(*kept), *both(*later))] == [0] * 4


def test_an_audit_of_what_is_new_goes_on_from_a_mark_that_has_been_packed(played, casino):
    assert casino("audit").status == 0
    played.play_round()
    casino("pack", "--older-than", 0)
    ran = casino("audit", "--new")
    assert (ran.status, "with 1 round dealt again" in ran.out) == (0, True), ran.out


def forged(stored, **changes):
    run = list(store.read(stored.stream, stored.first_version, stored.last_version))
    run[3] = run[3]._replace(**changes)
    return packs.pack(stored.previous, run).data


@pytest.mark.parametrize(
    "change",
    [
        lambda stored: {"data": stored.data[:-9]},
        lambda stored: {"data": b""},
        lambda stored: {"data": forged(stored, payload='{"spot":2}')},
        lambda stored: {"previous": bytes(32)},
        lambda stored: {"hash": bytes(32)},
        lambda stored: {"at": 1},
        lambda stored: {"last_version": stored.last_version - 1},
    ],
)
def test_the_audit_names_a_damaged_or_forged_pack(played, casino, owner, console_client, change):
    casino("pack", "--older-than", 0)
    first = Pack.objects.filter(stream=played.stream, first_version=2)
    first.update(**change(first.get()))
    assert casino("audit").names(played.stream, "The pack of versions 2 to", "damaged or forged")
    assert casino("rebuild").status == 1
    page = console_client().get(console_tour.address("round", f"{played.table}-1"))
    assert "damaged or forged" in page.content.decode()


def test_the_audit_finds_a_pack_that_is_gone_and_a_row_that_one_hides(played, casino, owner):
    row = Event.objects.get(stream=played.wallet, version=3)
    casino("pack", "--older-than", 0)
    Pack.objects.filter(stream=played.stream, first_version=2).delete()
    Event.objects.bulk_create([row])
    audit = casino("audit")
    assert audit.names(played.stream, "Versions 2 to 21 are missing")
    assert audit.names(played.wallet, "version 3")


def test_a_noted_event_that_is_packed_is_not_lost_until_the_database_goes_back(
    undone, django_capture_on_commit_callbacks, django_assert_num_queries
):
    gambler = Gambler()
    with django_capture_on_commit_callbacks(execute=True):
        gambler.bet()
    [note] = rollbacks._read_notes()
    gambler.play_round(2000)
    packing.pack_up_to(clock.NEVER)
    assert not Event.objects.filter(stream=note.stream, version=note.version)
    assert rollbacks.all_is_well()
    with django_assert_num_queries(0):  # The usual query does not go through Django.
        assert rollbacks.all_is_well()
    rollbacks._notes().write(note._replace(hash=bytes(32)))
    assert not rollbacks.all_is_well()


def test_the_site_packs_each_night_only_what_it_is_told_to(played, settings, wait):
    wait(30 * 86_400 + 1, sweep=False)
    for settings.PACK_AFTER_DAYS in (None, 31, 30):
        tasks.nightly_packing()
        assert Pack.objects.filter(stream=played.stream).exists() == (
            settings.PACK_AFTER_DAYS == 30
        )


def test_the_audit_reports_a_gap_that_took_a_tables_first_shoe(casino, owner, stack):
    stack("TS 6H TD 8C 5C")
    gambler = Gambler()
    gambler.play_round()
    turned = Event.objects.get(type="hole_turned")
    owner.remove(turned.stream, 2, turned.version)
    assert casino("audit").names(turned.stream, "Versions 2 to", "are missing")
