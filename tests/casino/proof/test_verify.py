import copy
import hashlib
import json
import struct

import pytest

from tables import models
from tables.reading import stored_rounds
from tests.casino.proof.everything import make_history
from tests.support.gambler import plain

pytestmark = pytest.mark.sqlite_only

CONTRACT_FIELDS = "id table number status rules bets cards moves dealer spots proof".split()  # noqa: SIM905


def bare(record):
    return {name: record[name] for name in CONTRACT_FIELDS}


def through_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def changed_one_by_one(value, path=""):
    """Yields (path, copy) with each number and text in it changed in turn."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for place, inner in changed_one_by_one(value[key], f"{path}.{key}"):
                whole = copy.copy(value)
                whole[key] = inner
                yield place, whole
    elif isinstance(value, bool):
        yield path, not value
    elif isinstance(value, int):
        yield path, value + 100
    elif isinstance(value, str) and len(value) == 2:
        yield path, value[0] + ("H" if value[1] == "S" else "S")
    elif isinstance(value, str):
        yield path, value[:-1] + ("0" if value[-1:] != "0" else "1")


@pytest.fixture
def record(played):
    return plain(stored_rounds.record_of(played.round(2)))


@pytest.fixture
def export(played, casino, keep):
    keep()
    return casino("export").out


@pytest.mark.slow
def test_every_honest_record_verifies_with_or_without_its_events(
    db, wait, monkeypatch, casino, save
):
    make_history(wait, monkeypatch)
    for round in models.Round.objects.all():
        record = plain(stored_rounds.record_of(round))
        for form in (record, bare(record), bare(record) | {"events": []}):
            ran = casino("verify", save(form))
            assert ran.status == 0, ran
            assert ("without a seed" in ran.out) == (record["proof"]["server_seed"] is None)
            assert ("has no events" in ran.out) == (form is not record)


def test_a_record_from_the_api_verifies_the_same_after_windows_and_a_pretty_printer(
    played, client, casino, save
):
    client.force_login(played.player, "django.contrib.auth.backends.ModelBackend")
    sent = client.get(f"/api/v1/rounds/{played.table}-2").content
    pretty = json.dumps(json.loads(sent), indent=4, sort_keys=True)
    ran = casino("verify", save(sent))
    assert f"OK: round {played.table}-2, settled" in ran.out
    assert casino("verify", save(through_windows(pretty))) == ran


def test_no_top_level_value_of_a_record_can_change_unnoticed(record, casino, save):
    events = record.pop("events")
    for place, forged in changed_one_by_one(record):
        assert casino("verify", save(forged | {"events": events})).status in (1, 2), place


def test_no_card_amount_or_seed_of_a_bare_record_can_change_unnoticed(record, casino, save):
    for place, forged in changed_one_by_one(bare(record)):
        if not place.startswith((".id", ".rules")):
            assert casino("verify", save(forged)).status in (1, 2), place


def test_a_fault_in_a_record_names_the_field(record, casino, save):
    record["spots"][0]["net"] = 7777
    assert casino("verify", save(bare(record))).names("`spots[0].net` is 77.77 chips")


def test_a_change_to_a_records_events_is_located(record, casino, save):
    event = next(event for event in record["events"] if event["type"] == "hand_settled")
    event["paid"] = 7777
    assert casino("verify", save(record)).names(f"version {event['version']}", "paid 77.77 chips")


def test_a_record_fails_without_any_one_of_its_events(record, casino, save):
    events = record["events"]
    for gone in range(len(events)):
        shorter = record | {"events": events[:gone] + events[gone + 1 :]}
        assert casino("verify", save(shorter)).status == 1


def test_events_that_no_command_caused_are_not_taken_on_trust(record, casino, save):
    for event in record["events"]:
        event.pop("command", None)
    assert casino("verify", save(record)).names("No command caused this bet_placed event")


def test_a_record_fails_without_an_event_even_when_the_rest_are_numbered_afresh(
    record, casino, save
):
    events = [event for event in record["events"] if event["type"] != "hole_dealt"]
    for version, event in enumerate(events, events[0]["version"]):
        event["version"] = version
    assert casino("verify", save(record | {"events": events})).names("[play]", "hole_dealt")


def test_cards_and_moves_may_be_typed_in_any_case(record, casino, save):
    record["cards"] = [f" {card.lower()}" for card in record["cards"]]
    record["moves"] = [f"{move.upper()} " for move in record["moves"]]
    record["proof"]["server_seed"] = record["proof"]["server_seed"].upper()
    assert casino("verify", save(record)).status == 0


def test_a_settled_round_cannot_hide_its_seed_or_pass_as_voided(record, casino, save):
    hidden = bare(record) | {"proof": record["proof"] | {"server_seed": None}}
    assert casino("verify", save(hidden)).names("[proof]")
    assert casino("verify", save(hidden | {"status": "voided"})).names("no outcome")


def test_a_record_of_a_later_engine_says_so(record, casino, save):
    record["events"][0]["engine"] = 2
    assert casino("verify", save(record)).names("engine version 2")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "neither a round record nor an export"),
        ("[1]", "Expected `object`"),
        ('{"table": "t", "number": 1', "truncated"),
        ('{"x":' + "[" * 100_000, "neither a round record nor an export"),
        (b"\xff\xfe{\x00}\x00", "saved as UTF-16"),
        ('{"export": "vingt-et-un", "format_version": 2}\n', "format version 2"),
        ('{\n  "export": "vingt-et-un"\n}', "one JSON object to a line"),
    ],
    ids=range(7),
)
def test_what_cannot_be_checked_is_refused_with_the_cause(casino, save, content, cause):
    ran = casino("verify", save(content))
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.error


def test_a_file_that_is_not_there_is_refused(casino, tmp_path):
    assert [casino("verify", path).status for path in (tmp_path, tmp_path / "absent")] == [2, 2]


def test_an_export_can_be_checked_from_its_documentation_alone(export):
    header, *lines, end = map(json.loads, export.splitlines())
    events, heads = lines[header["checkpoints"] :], {}
    for event in events:
        fields = [1, heads.get(event["stream"], bytes(32))]
        fields += [event[name] for name in ("stream", "version", "type", "at", "payload")]
        raw = [struct.pack(">q", f) if isinstance(f, int) else f for f in fields]
        raw = [f.encode() if isinstance(f, str) else f for f in raw]
        digest = hashlib.sha256(b"".join(struct.pack(">I", len(f)) + f for f in raw)).digest()
        assert digest.hex() == event["hash"]
        heads[event["stream"]] = digest
    assert (end["events"], list(heads)) == (len(events), sorted(heads))


def test_an_export_verifies_the_same_after_windows(export, casino, save):
    ran = casino("verify", save(export))
    assert ran.status == 0
    assert casino("verify", save(through_windows(export + "\n\n"))) == ran
    assert casino("verify", save(export.rstrip())) == ran


def test_an_export_cut_short_anywhere_fails(export, casino, save):
    last_line = export.rindex("{")
    for size in (*range(export.index("\n"), len(export) - 2, 1500), last_line):
        assert casino("verify", save(export[:size])).names("cut short")


def test_an_export_with_a_garbled_line_names_its_place(export, played, casino, save):
    event = played.event("card_dealt")
    start = f'{{"stream":"{event.stream}","version":{event.version},'
    ran = casino("verify", save(export.replace(start, "<garbled>")))
    assert ran.names(f"{event.stream}, version {event.version}", f"byte {export.index(start)}")


@pytest.mark.parametrize("part_bytes", [1, 2**20])
def test_an_export_may_not_give_a_stream_twice(export, casino, save, part_bytes, verify_in_parts):
    verify_in_parts(part_bytes)
    *lines, end = export.splitlines(keepends=True)
    again = [line for line in lines if line.startswith('{"stream":"game:vegas"')]
    assert casino("verify", save("".join([*lines, *again, end]))).names("out of order")


@pytest.mark.slow
def test_several_processes_find_what_one_does(played, owner, keep, casino, save, verify_in_parts):
    keep()
    owner.edit(played.event("hand_settled"), paid=7777)
    owner.remove("table:classic", 1)
    path = save(through_windows(casino("export").out))
    alone = casino("verify", path)
    assert alone.names("[payment]", "77.77 chips")
    assert alone.names("table:classic", "gone")
    verify_in_parts(500, processes=2)
    together = casino("verify", path)
    assert sorted(together.out.splitlines()) == sorted(alone.out.splitlines())
