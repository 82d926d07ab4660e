"""An audit that starts from a mark finds what is new, and the nightly one what is old."""

import json
import random
import re

import pytest
from django.db.models import F

from casino.proof import audit as auditing
from casino.proof.marks import choosing
from casino.proof.models import AuditRun, MarkedStream, StoredCheckpoint, StoredMark
from casino.proof.runs import last_finished_audit
from ledger import clock, keys
from ledger.models import Event, Pack, Wallet
from ledger.packing import pack_up_to
from tables import models
from tables.writing import dealing, operating, protection
from tests.casino.proof.everything import deal_until_a_decision, make_history, use_key
from tests.casino.proof.test_tampering import other_suit
from tests.support.gambler import Gambler

DAY_SECONDS = clock.DAY // clock.SECOND


@pytest.fixture
def marked(played, casino):
    """Three rounds are under the mark, and the fourth and fifth are new."""
    assert casino("audit").status == 0
    for _ in range(2):
        played.play_round(1000)
    return played


def started_from_the_mark(ran):
    return "Taken on trust" in ran.out


def mark_rows():
    return list(StoredMark.objects.all()), list(MarkedStream.objects.all())


def put_back(rows):
    for row in rows:
        row.save()


def test_it_checks_what_is_new_and_says_what_it_trusted(played, casino):
    Gambler().play_round()
    assert "because there is no mark" in casino("audit", "--new").out
    before = Event.objects.count()
    always_read = Event.objects.exclude(stream__regex="^(table|wallet):").count()
    played.play_round()
    ran = casino("audit", "--new")
    new = Event.objects.count() - before
    assert f"Checked {new} new events" in ran.out
    assert f"audit: {before - always_read} older events" in ran.out
    assert re.search(f"OK: {new + always_read} events .* 1 round dealt", ran.out)
    assert last_finished_audit().kind == "new"
    assert "Checked 0 new events" in casino("audit", "--new").out
    assert not started_from_the_mark(casino("audit"))


@pytest.mark.slow
def test_marks_left_at_any_moment_add_up_to_that_of_a_complete_audit(
    db, wait, monkeypatch, audit_window
):
    audit_window(11)
    chance, play, kinds = random.Random(21), Gambler.play, []

    def play_then_audit(*arguments, **options):
        reply = play(*arguments, **options)
        if chance.random() < 0.5:
            if chance.random() < 0.2:
                pack_up_to(clock.NEVER)
            findings = auditing.audit(kind=chance.choice(["new", "rolling"]))
            assert findings.faults == []
            kinds.append(findings.complete)
        return reply

    def mark_after(kind):
        findings = auditing.audit(kind=kind)
        assert (findings.faults, findings.complete) == ([], kind == "complete")
        mark = json.loads(StoredMark.objects.get().text)
        drawn = {before: row.drawn for before, row in findings.cards.ranks.rows.items()}
        rows = {row.stream: json.loads(row.text) for row in MarkedStream.objects.all()}
        return [mark[name] for name in ("events", "commands", "chips")], drawn, rows

    def compare_then_restore(reason):
        """A restore discards the mark, so this is the last moment at which it can be compared."""
        compared.append(mark_after("new") == mark_after("complete"))
        restore(reason)

    compared, restore = [], operating.record_restore
    monkeypatch.setattr(Gambler, "play", play_then_audit)
    monkeypatch.setattr(operating, "record_restore", compare_then_restore)
    make_history(wait, monkeypatch)
    assert kinds.count(False) > 10
    assert compared == [True]


def test_a_round_in_play_at_the_mark_is_proved_once_its_seed_is_public(played, wait, owner, casino):
    deal_until_a_decision(played, wait)
    number = models.Table.objects.get(pk=played.table).current.round
    assert "still in play" in casino("audit").out
    secret = dealing.dealer().seed(models.Table.objects.get(pk=played.table).current)
    assert not any(secret in row.text for rows in mark_rows() for row in rows)
    while (legal := played.view["you"]["legal"]) and not models.Round.objects.filter(
        table=played.table, number=number
    ):
        played.play("stand" if "stand" in legal else "pass")
    assert secret in played.event("round_settled", number).payload
    owner.edit(played.event("round_settled", number), seed="0" * 64)
    owner.rehash(played.stream)
    ran = casino("audit", "--new")
    assert started_from_the_mark(ran)
    assert ran.names("[proof]", f"round {played.table}-{number}", "seed")


def change_a_card(played, owner, number):
    event = played.event("card_dealt", number)
    owner.edit(event, card=other_suit(event))
    return "[chain]", played.place(event, number)


def change_a_payout(played, owner, number):
    owner.edit(played.event("stake_settled", number), amount=7777)
    owner.rehash(played.wallet)
    return "[payment]", f"{played.table}-{number}"


def change_a_summary(played, owner, number):
    models.Round.objects.filter(number=number).update(net=7777)
    return "[projection]", "tables_round"


def change_a_total(played, owner, number):
    models.Total.objects.update(net=F("net") + 1)
    return "[projection]", "tables_total"


def lose_a_command(played, owner, number):
    since = played.round(number).first_version
    models.AcceptedCommand.objects.filter(first_version__gt=since).earliest(
        "first_version"
    ).delete()
    return "[projection]", "tables_receipt", "is missing"


def damage_a_pack(played, owner, number):
    pack_up_to(clock.NEVER)
    assert Pack.objects.filter(stream=played.stream).update(data=b"forged")
    return "[chain]", played.stream, "damaged or forged"


def add_a_command(played, owner, number):
    models.AcceptedCommand.objects.create(key=7, table="ghost", first_version=1, last_version=1)
    return "[projection]", "tables_receipt", "follows from no event"


def add_a_round_at_no_table(played, owner, number):
    row = played.round(number)
    row.id, row.table = "ghost-1", "ghost"
    row.save()
    return "[projection]", "ghost-1"


def cut_a_tail(played, owner, number):
    owner.remove(played.stream, played.round(2).last_version)
    owner.rehash(played.stream)
    return "[chain]", played.stream, "cut off"


def lose_a_stream(played, owner, number):
    owner.remove(played.wallet, 1)
    Wallet.objects.filter(pk=played.id).delete()
    return "[chain]", played.wallet, "cut off"


@pytest.mark.parametrize(
    "forge",
    [
        change_a_card, change_a_payout, change_a_summary, change_a_total, lose_a_command,
        cut_a_tail, lose_a_stream,
    ],
)  # fmt: skip
def test_a_forgery_in_what_is_new_is_found(marked, owner, casino, forge):
    fault = forge(marked, owner, 4)
    ran = casino("audit", "--new")
    assert started_from_the_mark(ran)
    assert ran.names(*fault), ran.out


def test_an_idle_wallet_cannot_be_given_chips(played, owner, casino):
    casino("audit")
    rows = mark_rows()
    Wallet.objects.update(balance=F("balance") + 1)
    assert casino("audit", "--new").names("[projection]", played.wallet, "balance")
    Wallet.objects.update(balance=F("balance") - 1)
    AuditRun.objects.all().delete()
    put_back(rows[0])
    event = Event.objects.filter(stream=played.wallet).latest("version")
    event.version += 1
    Event.objects.bulk_create([event])  # Its head row does not show that the stream has moved.
    ran = casino("audit", "--new")
    assert started_from_the_mark(ran)
    assert ran.names("[chain]", played.wallet)


def test_a_new_stake_is_held_to_a_suspension_from_before_the_mark(played, casino):
    protection.set_suspended(played.id, True, None, "Under review")
    casino("audit")
    Wallet.objects.update(terms="{}")
    played.play_round()
    ran = casino("audit", "--new")
    assert started_from_the_mark(ran)
    assert ran.names("[limit]", "suspended")


@pytest.mark.parametrize(
    ("forge", "days_apart"),
    [
        (change_a_card, 1),
        (change_a_summary, 7),
        (damage_a_pack, 5),
        (add_a_command, 13),
        (add_a_round_at_no_table, 9),
    ],
)
def test_an_old_forgery_is_found_within_the_cycle(marked, owner, casino, wait, forge, days_apart):
    assert casino("audit", "--slice").status == 0  # The next forgery just misses the first slice.
    fault = forge(marked, owner, 2)
    assert casino("audit", "--new").status == 0
    for _ in range(-(-choosing.SLICES // days_apart)):
        wait(days_apart * DAY_SECONDS)
        ran = casino("audit", "--slice")
        assert started_from_the_mark(ran)
        if ran.status:
            break
    assert ran.names(*fault), ran.out


def test_history_that_was_rewritten_to_be_consistent_differs_from_the_mark(played, owner, casino):
    casino("audit")
    owner.edit(Event.objects.filter(stream__startswith="game:").first(), reason="Rewritten")
    owner.rehash(Event.objects.filter(payload__contains="Rewritten").get().stream)
    assert casino("audit", "--new").names("[chain]", "game:", "rewritten")


def test_after_a_whole_cycle_of_missed_nights_the_audit_is_complete(marked, casino, wait):
    wait(40 * DAY_SECONDS)
    assert "because no slice has been checked" in casino("audit", "--slice").out


def test_checkpoints_are_checked_from_the_mark_on(played, owner, casino, wait):
    casino("checkpoint")
    deal_until_a_decision(played, wait)
    casino("audit")
    casino("checkpoint")
    assert "no matching checkpoint" not in (ran := casino("audit", "--new")).out
    assert (ran.status, started_from_the_mark(ran)) == (0, True)
    StoredCheckpoint.objects.filter(number=1).delete()
    assert casino("audit", "--new").status == 0
    assert casino("audit", "--slice").names("[checkpoint]", "Checkpoint 2 does not follow")


def test_new_play_is_held_to_a_new_checkpoint(marked, owner, casino):
    casino("checkpoint")
    event = Event.objects.filter(stream=marked.wallet).latest("version")
    owner.set(event, at=event.at + 1)
    owner.rehash(marked.wallet)
    ran = casino("audit", "--new")
    assert started_from_the_mark(ran)
    assert ran.names("[checkpoint]", marked.wallet)


def change_a_stamp(played, earlier):
    stamp = MarkedStream.objects.get(stream=played.stream).stamp
    MarkedStream.objects.filter(stream=played.stream).update(stamp=f"9{stamp}")


MARK_FORGERIES = {
    "no mark": lambda played, earlier: StoredMark.objects.all().delete(),
    "no rows": lambda played, earlier: MarkedStream.objects.all().delete(),
    "a row gone": lambda played, earlier: MarkedStream.objects.get(stream=played.wallet).delete(),
    "older rows": lambda played, earlier: put_back(earlier[1]),
    "an older mark": lambda played, earlier: put_back(earlier[0]),
    "a row's stamp": change_a_stamp,
    "a row's text": lambda played, earlier: MarkedStream.objects.update(text="[]"),
    "the mark's text": lambda played, earlier: StoredMark.objects.update(
        text=StoredMark.objects.get().text.replace('"next_slice":0', '"next_slice":1')
    ),
    "the signature": lambda played, earlier: StoredMark.objects.update(signature="x"),
}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("forge", MARK_FORGERIES)
def test_a_mark_that_was_tampered_with_hides_nothing(marked, owner, casino, forge):
    earlier = mark_rows()
    casino("audit", "--new")
    fault = change_a_card(marked, owner, 2)
    MARK_FORGERIES[forge](marked, earlier)
    ran = casino("audit", "--new")
    assert "took nothing on trust, because" in ran.out
    assert ran.names(*fault)
    assert len(ran.faults) == 2


def test_a_whole_older_mark_only_means_that_more_is_checked(marked, owner, casino):
    earlier = mark_rows()
    casino("audit", "--new")
    fault = change_a_card(marked, owner, 4)
    put_back([*earlier[0], *earlier[1]])
    assert casino("audit", "--new").names(*fault)


def test_a_fault_is_reported_until_it_is_mended_even_if_the_mark_is_put_back(marked, casino):
    rows = mark_rows()
    fault = change_a_summary(marked, None, 2)
    assert casino("audit").names(*fault)
    assert casino("audit", "--new").names(*fault)
    put_back(rows[0])
    assert casino("audit", "--new").names(*fault)
    casino("rebuild")
    assert casino("audit", "--new").status == 0
    assert started_from_the_mark(casino("audit", "--new"))


def test_the_mark_of_another_ledger_with_the_same_key_is_not_used(marked, owner, casino):
    owner.set(Event.objects.get(stream="casino", version=1), hash=bytes(32))
    assert "because the mark is that of another ledger" in casino("audit", "--new").out


@pytest.mark.sqlite_only
def test_a_restore_a_new_signing_key_or_release_means_one_complete_audit(
    marked, casino, settings, monkeypatch, tmp_path, keep
):
    def is_complete_once(reason):
        first, second = casino("audit", "--new"), casino("audit", "--new")
        assert (first.status, second.status) == (0, 0)
        return reason in first.out and started_from_the_mark(second)

    assert "because a kept checkpoint" in casino("audit", "--new", *keep()).out
    operating.record_restore("From a backup")
    assert is_complete_once("has been restored")
    monkeypatch.setenv(keys.variable_for("signing"), "ab" * 32)
    assert casino("checkpoint", "--new-key").status == 0
    assert is_complete_once("not signed with this site's signing key")
    monkeypatch.setattr("casino.proof.marks.mark.FORMAT_VERSION", 0)
    assert is_complete_once("another release")


def test_a_new_dealing_key_needs_no_complete_audit(marked, casino, wait, monkeypatch):
    deal_until_a_decision(marked, wait)
    casino("audit", "--new")
    use_key(monkeypatch, b"c")
    marked.play_round()
    ran = casino("audit", "--new")
    assert (ran.status, started_from_the_mark(ran)) == (0, True)
    assert "voided without a seed" in ran.out


def test_an_audit_does_not_replace_a_mark_that_was_left_meanwhile(marked, casino):
    def audit_more_play(done, total):
        if not done:
            marked.play_round()
            assert casino("audit", "--new").status == 0

    assert auditing.audit(on_progress=audit_more_play, kind="new").faults == []
    assert "Checked 0 new events" in casino("audit", "--new").out
