"""What took rights away after a backup still holds once the backup is put back."""

import pytest
from django.core.management import call_command
from django.test import Client

from casino import site_settings
from casino.accounts.access import closing, names
from casino.accounts.models import SiteInvitation
from casino.console import inviting
from casino.console.access import staff
from casino.console.forms.players import GiveResetLink
from casino.integration import keys, launches, players
from ledger import clock, waiting
from ledger.journal import Journal, Line
from ledger.models import Event, Player
from ledger.wallets.stream import read_wallet_state
from tables.models import Incident, Room
from tables.reading import room_links
from tables.rooms import hosting, house, refusals
from tables.rooms.stream import read_room
from tables.writing import operating, protection, rollbacks
from tables.writing.players import enrol
from tables.writing.unit import notice_rollback
from tests.support.gambler import Gambler
from tests.support.joining import set_joining
from tests.support.notes import keep_notes_in
from tests.support.party import HouseParty, Party, refusal_of


@pytest.fixture(params=["noticed", "casino restore"])
def restore(request, undone, django_capture_on_commit_callbacks):
    """Follows a rollback, and returns what the alarm says."""

    def follow():
        with django_capture_on_commit_callbacks(execute=True):
            notice_rollback() if request.param == "noticed" else operating.record_restore("Why")
        call_command("audit", verbosity=0)
        return Incident.objects.filter(kind="database_went_back").latest("id").detail

    with django_capture_on_commit_callbacks(execute=True):
        notice_rollback()  # It starts the journal.
    return follow


def terms(player):
    return read_wallet_state(player.pk).terms


def start_a_new_journal():
    for path in rollbacks.NOTES_FOLDER.glob("*/journal*"):
        path.unlink()
    rollbacks._this_thread.applied_restore = None
    notice_rollback()


def member(name, *roles):
    made = names.create_staff(name)
    staff.set_rights(made, roles, None, active=True)
    return made


def test_breaks_suspensions_and_limits_hold(undone, restore):
    ann, bob = enrol(), players.make("bob")
    protection.set_limits(ann.pk, {"daily_stake": 900, "daily_loss": 100}, "player", ann.pk)
    with undone():
        until = protection.take_break(ann.pk, clock.DAY).terms.break_until
        protection.set_limits(ann.pk, {"daily_stake": 500, "daily_loss": None}, "player", ann.pk)
        protection.set_suspended(bob.pk, True, None, "Bob Smith cheats", "key")
    alarm = restore()
    assert (terms(ann).break_until, terms(bob).suspended_by) == (until, ["key"])
    limits = [terms(ann).limit(kind, clock.now()) for kind in ("daily_stake", "daily_loss")]
    assert limits == [500, 100]
    assert terms(ann).limit("daily_loss", clock.NEVER) == 100
    assert f"#{bob.pk}: a suspension by an API key" in alarm
    [journal] = rollbacks.NOTES_FOLDER.glob("*/journal.jsonl")
    assert "Smith" not in journal.read_text()


@pytest.mark.sqlite_only
def test_what_was_given_back_is_not_taken_again_and_no_right_is_granted(undone, restore):
    ann, bob, tom = enrol(), enrol(), member("tom", "Cashier")
    protection.set_suspended(bob.pk, True, None, "Why")
    with undone():
        for suspended in (True, False):
            protection.set_suspended(ann.pk, suspended, None, "Why")
        protection.set_suspended(bob.pk, False, None, "Why")
        staff.set_rights(Player.objects.get(pk=tom.pk), ["Cashier"], None, active=False)
        staff.create_or_reset("tom")
        staff.set_rights(Player.objects.get(pk=tom.pk), [staff.ADMINISTRATOR], None, active=True)
    assert "Kept" not in restore()
    tom.refresh_from_db()
    assert (terms(ann).suspended, terms(bob).suspended) == (False, True)
    assert (tom.is_active, staff.roles_of(tom)) == (True, ["Cashier"])


def test_a_revoked_key_stays_revoked_with_its_sessions(undone, restore):
    secret, ann = keys.make("shop", ["players"]), players.make("ann")
    launches.give_session(ann, "classic", keys.find(secret))
    with undone():
        keys.revoke(keys.find(secret), None, "Leaked", sign_out=True)
    assert "the key revoked" in restore()
    assert (keys.find(secret), ann.tokens.count()) == (None, 0)


@pytest.mark.sqlite_only
def test_withdrawn_invitations_stay_withdrawn(undone, restore):
    made = [inviting.make(1, 7, None, "A friend") for _ in range(3)]
    with undone():
        for invitation in (*made[:2], inviting.make(1, 7, None, "After the backup")):
            inviting.withdraw(invitation, None, "Leaked")
    assert f"invitation {made[0].pk} withdrawn" in restore()
    states = [each.state for each in SiteInvitation.objects.order_by("made_at")]
    assert states == ["withdrawn", "withdrawn", "working"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("in_backup", "since", "after"),
    [
        ("open", ["outside", "invitation"], "invitation"),
        ("invitation", ["outside"], "outside"),
        ("open", ["invitation", "open"], "open"),
        ("outside", ["invitation"], "outside"),
    ],
)
def test_a_stricter_rule_for_joining_holds(undone, restore, in_backup, since, after):
    set_joining(in_backup)
    with undone():
        for joining in since:
            set_joining(joining)
    assert (f"Kept: joining={after}." in restore()) == (after != in_backup)
    assert site_settings.read().joining == after


def test_a_new_journal_covers_who_may_join(undone):
    invitation = inviting.make(1, 7, None, "A friend")
    with undone():
        set_joining("invitation")
        inviting.withdraw(invitation, None, "Leaked")
        start_a_new_journal()
    operating.record_restore("Why")
    assert site_settings.read().joining == "invitation"
    assert SiteInvitation.objects.get().state == "withdrawn"


@pytest.mark.sqlite_only
def test_no_one_time_link_outlives_a_restore(undone, restore):
    guest, account, boss = enrol(), enrol("player"), member("boss", staff.ADMINISTRATOR)

    def link_for(player):
        return GiveResetLink({"reason": "Locked out"}, player).attempt(boss)

    def works(link):
        page = Client().get(link, follow=True)
        return page.status_code == 200 and "has been used" not in page.text

    links = [link_for(guest), link_for(account)]
    assert all(map(works, links))
    with undone():
        assert Client().post(links[0]).url == "/lobby"
        enrol()  # Only the loss of an event is noticed.
    restore()
    assert not any(map(works, links))
    assert all(works(link_for(player)) for player in (guest, account))


@pytest.mark.sqlite_only
def test_staff_keep_no_right_that_they_lost_and_all_are_signed_out(undone, restore, console_client):
    boss, tom, ines = (member(name, staff.ADMINISTRATOR) for name in ("boss", "tom", "ines"))
    console = console_client(boss)
    with undone():
        staff.change(tom.pk, [staff.ADMINISTRATOR], False, boss, "Left")
        staff.change(ines.pk, ["Auditor"], True, boss, "Moved")
    assert console.get("/admin/").status_code == 200
    assert f"#{tom.pk}: disabled as staff" in restore()
    assert not Player.objects.get(pk=tom.pk).is_active
    assert staff.roles_of(Player.objects.get(pk=ines.pk)) == ["Auditor"]
    assert console.get("/admin/").status_code == 302


def test_a_closed_account_stays_closed_even_if_the_backup_has_its_bet(undone, restore):
    ann, bob = Gambler(name="ann"), players.make("bob")
    ann.bet()
    with undone():
        ann.play("bet", bets={})
        closing.close(Player.objects.get(pk=ann.id))
        players.close(Player.objects.get(pk=bob.pk), None)
    restore()
    assert not Player.objects.filter(is_active=True).exists()
    assert not Player.objects.filter(username="ann").exists()
    assert (ann.wallet_state.held, players.put("bob", None, None).pk != bob.pk) == (0, True)


def test_no_number_is_used_again_and_the_alarm_says_what_could_not_be_kept(undone, restore):
    with undone():
        late = enrol()
        protection.take_break(late.pk, clock.DAY)
        last = names.create_staff("tom")
    assert f"Could not be kept: #{late.pk}, who joined after the backup: a break" in restore()
    assert enrol().pk > last.pk
    operating.record_restore("Why")
    assert "Could not" not in Incident.objects.latest("id").detail


def test_a_second_restore_keeps_it_again_and_adds_nothing_that_is_there(undone, restore):
    ann = enrol()
    with undone():
        with undone():
            protection.take_break(ann.pk, clock.DAY)
        restore()
    assert "a break until" in restore()
    operating.record_restore("Why")
    assert Event.objects.filter(type="break_taken").count() == 1


@pytest.mark.sqlite_only
def test_each_machine_applies_its_own_journal(undone, restore, monkeypatch, tmp_path):
    ann = enrol()
    with undone():
        protection.take_break(ann.pk, clock.DAY)
    with monkeypatch.context() as elsewhere:
        keep_notes_in(elsewhere, tmp_path / "elsewhere")
        operating.record_restore("Why")
    assert "had no journal" in Incident.objects.get().detail
    assert not terms(ann).break_until
    assert "a break until" in restore()
    assert terms(ann).break_until


@pytest.mark.sqlite_only
def test_a_new_journal_covers_what_was_done_before_it_began(undone):
    ann, bob, tom = enrol(), enrol(), names.create_staff("tom")
    secret, ines = keys.make("shop", ["players"]), names.create_staff("ines", is_superuser=True)
    with undone():
        protection.take_break(ann.pk, clock.DAY)
        for suspended, actor in ((True, keys.find(secret).pk), (False, tom.pk)):
            protection.set_suspended(ann.pk, suspended, actor, "One side, as in release 0.2.0")
        # Release 0.2.0 did these without an event.
        Player.objects.filter(pk__in=[bob.pk, tom.pk]).update(is_active=False)
        Player.objects.filter(pk=ines.pk).update(is_superuser=False)
        keys.ApiKey.objects.update(revoked_at=1)
        start_a_new_journal()
    operating.record_restore("Why")
    assert (bool(terms(ann).break_until), keys.find(secret)) == (True, None)
    assert set(Player.objects.filter(is_active=True)) == {ann, ines}
    assert not terms(ann).suspended
    assert not Player.objects.get(pk=ines.pk).is_superuser


def test_a_line_that_was_cut_short_costs_no_other(tmp_path):
    journal, line = Journal(tmp_path), Line("wallet:1", 2, "ab", "break_taken", {"until": 5})
    journal.add([line, line])
    file = tmp_path / "journal.jsonl"
    file.write_bytes(file.read_bytes()[:-9])
    journal.add([line])
    assert journal.read() == [line, line]


def test_a_restore_takes_no_lock_of_postgresqls_own_for_each_player(undone, restore, monkeypatch):
    crowd = [enrol() for _ in range(3)]
    with undone():
        for player in crowd:
            protection.take_break(player.pk, clock.DAY)
    queued = []
    monkeypatch.setattr(waiting, "in_turn", lambda row, attempt: queued.append(row) or attempt())
    assert restore().count("a break until") == 3
    assert set(queued) == {"casino"}


def secrets_of(room):
    state = read_room(room)
    invitation = room_links.invitation_secret(state.invitation_label)
    return {invitation, room_links.watching_secret(state.watch_label)}


def weekly_tournament():
    return house.make("Friday", "classic", 10_000, 5, clock.now() + clock.DAY, weekly=True)


@pytest.mark.sqlite_only
def test_a_rooms_revoked_links_stay_revoked_however_often_it_renews_them(undone, restore):
    host, revoked = enrol().pk, set()
    room = hosting.create(host, "classic", 10_000, None)
    with undone():
        for _ in range(3):
            revoked |= secrets_of(room)
            hosting.renew(room, host)
    alarm = restore()
    for _ in range(3):
        assert not secrets_of(room) & revoked
        hosting.renew(room, host)
    assert f"Kept: room {room}: its links renewed." in alarm


def test_a_renewal_repeats_no_lost_link_even_without_a_journal(undone):
    room = hosting.create(host := enrol().pk, "classic", 10_000, None)
    with undone():
        hosting.renew(room, host)
        lost = secrets_of(room)
    start_a_new_journal()
    hosting.renew(room, host)
    assert not secrets_of(room) & lost


@pytest.mark.sqlite_only
def test_links_that_a_lost_week_revoked_stay_revoked(undone, restore):
    revoked = secrets_of(first := weekly_tournament())
    with undone():
        hosting.close_as_operator(first, None, "A holiday")
        house.order(house.named(first), "renew", None, "Bob Smith posted it")
    restore()
    assert read_room(first).ending == "operator"
    assert not secrets_of(house.named(first)) & revoked
    [journal] = rollbacks.NOTES_FOLDER.glob("*/journal.jsonl")
    assert "Smith" not in journal.read_text()


def test_stopped_repeats_stay_stopped(undone, restore):
    room = weekly_tournament()
    with undone():
        house.order(room, "stop_repeating", None, "The last one")
    assert f"room {room}: its repeats stopped" in restore()
    assert not read_room(room).repeats


@pytest.mark.sqlite_only
def test_a_room_is_closed_again_only_if_someone_closed_it(undone, restore):
    host = Gambler()
    closed, emptied = (hosting.create(host.id, "classic", 10_000, None) for _ in range(2))
    hosting.start(closed, host.id)
    host.table = read_room(closed).tables[0]
    host.bet(1000)
    with undone():
        hosting.close(closed, host.id)
        hosting.leave(emptied, host.id)
    assert f"Kept: room {closed}: closed." in restore()
    hosting.advance(closed)
    assert [each.chips for each in read_room(closed).standings] == [10_000]
    assert read_room(emptied).ending is None


def test_a_member_whom_the_host_removed_stays_out(undone, restore):
    party = Party(3, rounds=None).start()
    _, removed, leaver = party.players
    party.deal(dict.fromkeys(party.players, 1000))
    with undone():
        hosting.remove(party.id, party.host, removed)
        hosting.leave(party.id, leaver)
    assert f"Kept: room {party.id}: #{removed} removed." in restore()
    hosting.advance(party.id)
    assert read_room(party.id).present == [party.host, leaver]
    assert refusal_of(hosting.join, party.id, removed, party.invite()) == refusals.REMOVED


@pytest.mark.sqlite_only
def test_a_member_who_was_removed_and_invited_back_can_use_the_new_link(undone, restore):
    party = Party()
    with undone():
        hosting.remove(party.id, party.host, guest := party.players[1])
        hosting.renew(party.id, party.host)
        hosting.join(party.id, guest, party.invite())
    restore()
    hosting.join(party.id, guest, party.invite())
    with undone():
        enrol()
    assert "Kept" not in restore()


@pytest.mark.sqlite_only
def test_a_rooms_orders_are_kept_through_two_restores_of_one_backup(undone, restore):
    party = Party()
    revoked = secrets_of(party.id)
    with undone():
        hosting.renew(party.id, party.host)
        hosting.remove(party.id, party.host, party.players[1])
    with undone():
        restore()
        revoked |= secrets_of(party.id)
        hosting.renew(party.id, party.host)
    restore()
    assert not secrets_of(party.id) & revoked
    assert read_room(party.id).present == [party.host]


def test_a_week_that_closes_with_cards_out_hands_on_no_revoked_link(undone, stack):
    stack("TS TH 9S KS 7H TS")
    party = HouseParty(weekly=True).start()
    party.deal(dict.fromkeys(party.players, 1000))
    hosting.close_as_operator(party.id, None, "A holiday")
    revoked = secrets_of(party.id)
    with undone():
        for player in party.players:
            party.play(player, "stand")
        hosting.advance(party.id)
        house.order(house.named(party.id), "renew", None, "It was posted")
    notice_rollback()  # Not `restore`, whose audit would find the stacked cards.
    hosting.advance(party.id)
    assert (next_week := house.named(party.id)) != party.id
    assert not secrets_of(next_week) & revoked


def test_a_damaged_room_does_not_hold_up_the_restore(undone):
    party = Party().start()
    with undone():
        hosting.close(party.id, party.host)
    Room.objects.update(state="junk")
    notice_rollback()
    assert f"Could not be kept: room {party.id}: closed." in Incident.objects.latest("id").detail
