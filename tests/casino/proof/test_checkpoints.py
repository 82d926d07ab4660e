import hashlib
import json

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from django.db import DatabaseError, transaction

from casino.proof import tasks
from casino.proof.checkpoints import signing, stored, trust
from casino.proof.checkpoints.signing import SigningRefusedError, sign_checkpoint
from casino.proof.checks.findings import Findings
from casino.proof.export import checkpoint_lines, public_key_pem
from casino.proof.models import SignedHead, StoredCheckpoint
from ledger.checkpoints import ChainEnd, decode
from ledger.models import Event, Wallet
from tables.models import Incident
from tables.writing import operating
from tests.support.gambler import Gambler


@pytest.fixture(autouse=True)
def key_file(settings, tmp_path_factory, played):
    settings.DATA_DIR = tmp_path_factory.mktemp("data")
    return settings.DATA_DIR / "signing.key"


def signed():
    return [json.loads(line) for line in "".join(checkpoint_lines()).splitlines()]


def refusals():
    return list(Incident.objects.filter(kind="checkpoint_refused").values_list("detail", flat=True))


def test_a_minute_with_changes_signs_the_streams_that_moved_and_a_quiet_one_nothing(played, wait):
    tasks.checkpoint()
    wait(60)
    tasks.checkpoint()
    [first] = signed()
    assert {head[0] for head in first["heads"]} == {*Event.objects.values_list("stream", flat=True)}
    played.play_round()
    tasks.checkpoint()
    ends = [
        Event.objects.filter(stream=s).latest("version") for s in (played.stream, played.wallet)
    ]
    assert signed()[1]["heads"] == [[end.stream, end.version, end.hash.hex()] for end in ends]


def test_a_second_workers_beat_does_not_sign_again_within_the_minute(played):
    tasks.checkpoint()
    played.play_round()
    tasks.checkpoint()
    assert len(signed()) == 1


def test_of_two_workers_that_sign_at_once_one_stands_down(played, monkeypatch, casino):
    store = signing._store

    def be_overtaken(*arguments):
        monkeypatch.setattr(signing, "_store", store)
        assert signing.sign_checkpoint()
        return store(*arguments)

    monkeypatch.setattr(signing, "_store", be_overtaken)
    assert signing.sign_checkpoint() is None
    assert (len(signed()), casino("audit").status) == (1, 0)


def test_a_checkpoint_can_be_checked_from_its_documentation_alone(played, keep):
    keep()
    played.play_round()
    keep()
    key, previous = load_pem_public_key(public_key_pem().encode()), "0" * 64
    for each in signed():
        lines = ["vingt-et-un checkpoint 1"]
        lines += [each[name] for name in ("checkpoint", "at", "previous", "key", "events")]
        lines += [" ".join(map(str, head)) for head in each["heads"]]
        message = "".join(f"{line}\n" for line in lines).encode()
        key.verify(bytes.fromhex(each["signature"]), message)
        assert each["previous"] == previous
        previous = hashlib.sha256(message).hexdigest()
    assert each["events"] == Event.objects.count()


@pytest.mark.parametrize("change", [lambda rows: rows.update(at=1), lambda rows: rows.delete()])
def test_stored_checkpoints_are_append_only(keep, change):
    keep()
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        change(StoredCheckpoint.objects.all())


@pytest.mark.parametrize("signed_heads", ["left", "deleted", "forged"])
def test_a_rewritten_history_is_not_signed_and_is_reported_once(
    played, owner, keep, casino, signed_heads
):
    keep()
    owner.edit(played.event("card_dealt"), total=99)
    owner.rehash(played.stream)
    if signed_heads == "deleted":
        SignedHead.objects.all().delete()
    elif signed_heads == "forged":
        end = Event.objects.filter(stream=played.stream).latest("version")
        SignedHead.objects.filter(stream=played.stream).update(hash=end.hash)
    played.play_round()
    assert [casino("checkpoint").status for _ in range(2)] == [1, 1]
    [refusal] = refusals()
    assert f"{played.stream} does not extend" in refusal
    assert len(signed()) == 1


def test_a_tail_cut_below_the_signed_head_is_not_signed(played, owner, keep, casino):
    keep()
    owner.remove(played.wallet, 3)
    owner.rehash(played.wallet)
    assert f"REFUSED: {played.wallet} does not extend" in casino("checkpoint").out


def test_lost_signed_heads_are_worked_out_again_from_the_checkpoints(played, keep):
    keep()
    SignedHead.objects.all().delete()
    played.play_round()
    keep()
    assert [head[0] for head in signed()[1]["heads"]] == [played.stream, played.wallet]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("content", "said"),
    [(None, "is missing"), ("ab" * 32, "is not the one"), ("nonsense", "not 64 hexadecimal")],
)
def test_a_lost_or_different_key_is_reported_and_not_replaced(
    played, keep, key_file, wait, content, said
):
    keep()
    key_file.write_text(content) if content else key_file.unlink()
    for _ in range(2):
        played.play_round()
        wait(60)
        tasks.checkpoint()
    [refusal] = refusals()
    assert said in refusal
    assert (len(signed()), key_file.exists()) == (1, bool(content))


@pytest.mark.sqlite_only
def test_a_new_key_carries_the_chain_on(played, keep, key_file, casino, both, save):
    old = keep()
    key_file.unlink()
    assert casino("export", "--public-key").status == 2
    assert "Signed checkpoint 2" in casino("checkpoint", "--new-key").out
    played.play_round()
    new = keep()
    whole = save(casino("export", "--checkpoints").out)
    for ran in (*both(*old), *both("--checkpoint", whole, *new[2:])):
        assert ran.status == 0
        assert "why the signing key changed: at checkpoint 2" in ran.out
    for ran in both(*new[:2], *old[2:]):
        assert ran.names("Kept checkpoint 3 was not signed with that public key")


def test_checkpoints_signed_afresh_with_another_key_fail_the_audit(
    owner, keep, casino, key_file, monkeypatch
):
    keep()
    owner.run("DELETE FROM proof_checkpoint")
    with monkeypatch.context() as patch:
        patch.setenv("CASINO_SIGNING_KEY", "ab" * 32)
        assert casino("checkpoint").status == 0
    assert casino("audit").names("not signed with this site's signing key")


@pytest.mark.sqlite_only
def test_one_kept_checkpoint_vouches_for_streams_that_only_earlier_ones_list(
    played, owner, keep, casino, both
):
    keep()
    played.play_round()
    kept = keep()
    owner.edit(Event.objects.get(stream="game:vegas"), reason="Forged")
    owner.rehash("game:vegas")
    owner.run("DELETE FROM proof_checkpoint")
    for _ in range(2):
        keep()
        played.play_round()
    assert [ran.status for ran in both()] == [0, 0]
    for ran in both(*kept):
        assert ran.names("Checkpoint 2, which was kept, is not among the ledger's own")


@pytest.mark.sqlite_only
def test_damaged_and_missing_stored_checkpoints_are_named(played, owner, keep, both, casino):
    for _ in range(4):
        keep()
        played.play_round()
    StoredCheckpoint.objects.filter(number=2).delete()
    StoredCheckpoint.objects.filter(number=4).update(line=json.dumps(signed()[-1] | {"at": 5}))
    for ran in both():
        assert ran.names("Checkpoint 3 does not follow from checkpoint 1")
        assert ran.names("The signature of checkpoint 4 does not match")
    assert "Checkpoint 4 is damaged" in casino("checkpoint").out


@pytest.mark.sqlite_only
def test_a_kept_checkpoint_newer_than_a_restored_backup_says_so(played, keep, both):
    keep()
    with transaction.atomic():
        played.play_round()
        kept = keep()
        transaction.set_rollback(True)
    operating.record_restore("From a backup")
    for ran in both(*kept):
        assert ran.names("[checkpoint]", played.stream, "restored from a backup")
        assert "checkpoints signed between that backup and then rightly do not match" in ran.out


@pytest.mark.sqlite_only
def test_kept_files_may_have_been_through_windows_and_a_pretty_printer(played, keep, both, save):
    keep()
    played.play_round()
    key = keep()[3].read_text()
    pretty = "\n".join(json.dumps(each, indent=2, sort_keys=True) for each in signed())
    checkpoints, key = (save("\ufeff" + text.replace("\n", "\r\n")) for text in (pretty, key))
    for ran in both("--checkpoint", checkpoints, "--public-key", key):
        assert ran.status == 0
        assert "no matching checkpoint" not in ran.out


def test_a_kept_checkpoint_that_was_edited_fails(keep, both, save):
    kept = keep()
    for ran in both("--checkpoint", save(signed()[0] | {"heads": []}), *kept[2:]):
        assert ran.names("signature of kept checkpoint 1")


@pytest.mark.sqlite_only
def test_unusable_kept_files_are_refused_with_the_cause(keep, both, save):
    _, checkpoint, _, key = keep()
    for checkpoints, public_key, cause in [
        (save(""), key, "whole checkpoint"),
        (save(checkpoint.read_text()[:99]), key, "whole checkpoint"),
        (save("{}"), key, "is no checkpoint"),
        (save(signed()[0] | {"format_version": 2}), key, "format version 2"),
        (checkpoint, checkpoint, "not an Ed25519 public key"),
        (checkpoint.parent / "absent", key, "No such file"),
    ]:
        for ran in both("--checkpoint", checkpoints, "--public-key", public_key):
            assert ran.status == 2
            assert cause in ran.error
    assert all("go together" in ran.error for ran in both("--checkpoint", checkpoint))


def test_the_latest_checkpoint_comes_alone(played, keep, casino):
    none_yet = casino("export", "--latest-checkpoint")
    assert (none_yet.status, none_yet.out) == (2, "")
    keep()
    played.play_round()
    kept = keep()[1].read_text()
    assert casino("export", "--latest-checkpoint").out == f"{kept}\n"


@pytest.fixture
def five(played, keep, monkeypatch):
    monkeypatch.setattr(stored, "_PAGE", 2)
    for _ in range(5):
        played.play_round()
        signing.sign_checkpoint()
    return [decode(line) for line in stored.lines(5)]


def test_only_the_checkpoints_since_an_audit_are_read_and_they_must_follow_from_it(five, owner):
    def since(end, key=five[0].key):
        found = trust.checkpoints_since(end, stored.newest_number(), key, findings := Findings())
        return [each.checkpoint for each in found], " ".join(map(str, findings.faults))

    assert since(ChainEnd()) == ([1, 2, 3, 4, 5], "")
    StoredCheckpoint.objects.filter(number=2).update(line="nonsense")
    assert since(ChainEnd.at(five[2])) == ([4, 5], "")
    assert "not signed with this site's" in since(ChainEnd.at(five[2]), "ab" * 32)[1]
    assert "4 does not follow from checkpoint 3" in since(ChainEnd(3, "ab" * 32))[1]
    StoredCheckpoint.objects.filter(number=5).delete()
    assert "5 is not as an earlier audit found it" in since(ChainEnd.at(five[4]))[1]


@pytest.mark.parametrize("damage", ["edited", "unreadable", "deleted"])
def test_slices_between_them_find_any_old_checkpoint_that_changed(five, owner, damage):
    def faults():
        findings = Findings()
        for first, last in [(1, 2), (3, 3), (4, 3), (4, 5)]:
            trust.recheck_links(first, last, findings)
        return findings.fault_count

    assert not faults()
    for number, checkpoint in enumerate(signed()[:4], 1):
        with transaction.atomic():
            row = StoredCheckpoint.objects.filter(number=number)
            line = json.dumps(checkpoint | {"heads": []}) if damage == "edited" else "{"
            row.delete() if damage == "deleted" else row.update(line=line)
            assert faults()
            transaction.set_rollback(True)


@pytest.fixture
def an_hour_on(played, wait):
    """Signs twice, so that all of the play so far is long before the last checkpoint."""
    tasks.checkpoint()
    wait(3600)
    Gambler()
    tasks.checkpoint()
    wait(60)


def test_a_minutes_checkpoint_leaves_idle_streams_to_the_nightly_one(played, an_hour_on, casino):
    Wallet.objects.filter(player=played.id).update(hash=bytes(32))
    newcomer = Gambler()
    tasks.checkpoint()
    assert [head[0] for head in signed()[2]["heads"]] == [
        f"table:{newcomer.table}",
        f"wallet:{newcomer.id}",
    ]
    assert f"REFUSED: {played.wallet} does not extend" in casino("checkpoint").out


def test_a_minutes_checkpoint_is_not_fooled_by_a_deleted_signed_head(played, owner, an_hour_on):
    owner.edit(played.event("card_dealt"), total=99)
    owner.rehash(played.stream)
    SignedHead.objects.filter(stream=played.stream).delete()
    played.play_round()
    with pytest.raises(SigningRefusedError, match=f"{played.stream} does not extend"):
        sign_checkpoint(recent=True)


def test_play_after_the_clock_went_back_is_signed(played, an_hour_on, wait):
    wait(-1800, sweep=False)
    played.play_round()
    tasks.checkpoint()
    assert {played.stream, played.wallet} <= {head[0] for head in signed()[2]["heads"]}
