"""`casino restore FILE` moves an embedded site into PostgreSQL, whole or not at all."""

import sqlite3
from collections import Counter
from contextlib import ExitStack, closing
from datetime import timedelta
from functools import cache
from types import SimpleNamespace

import psycopg
import pytest

from tests.promises.released import checks, sites
from tests.promises.released.plan import RELEASES_AND_CHECKS
from tests.promises.released.releases import FIRST, RELEASES, name_of
from tests.promises.released.visiting import Browser
from tests.support import schema
from tests.support.live import StackedSite
from tests.support.services import kill_tree, until

NOW_IN_THE_LOG = {
    "console_acknowledgement", "console_commandrun", "console_keyaction", "console_resend",
    "console_resetlink", "console_staffchange",
}  # fmt: skip


@pytest.fixture(scope="module")
def server():
    server = schema.new_postgresql()
    yield server
    server.remove()


@pytest.fixture(scope="module")
def migrated(server, tmp_path_factory):
    """The name of a database that was set up as the manual says, with keys of its own."""
    site = StackedSite(tmp_path_factory.mktemp("migrated"), DATABASE_URL=server.url("casino"))
    site.run("migrate")
    site.operator()
    return "casino"


@pytest.fixture(scope="module")
def make_target(server, tmp_path_factory):
    """A site on a copy of a database, with the stored site's keys and its backup at hand."""
    made = []

    def make(template="template1", release=FIRST):
        name = f"target_{len(made)}"
        server.query(f"CREATE DATABASE {name} TEMPLATE {template}")
        site = StackedSite(tmp_path_factory.mktemp(name), DATABASE_URL=server.url(name))
        made.append(site)
        sites.install_keys(site, release, "sqlite")
        site.query = lambda statement: server.query(statement, name)
        (site.folder / "backup").write_bytes(release.unpacked("sqlite", "backup"))
        return site

    yield make
    for site in made:
        site.stop()


@pytest.fixture(scope="module")
def interrupted(make_target, migrated):
    """A target whose move was killed, with its contents before and after."""
    site = make_target(migrated)
    before = contents(site)
    # The move stalls at its last table, by when it has dropped the old ones and copied the ledger.
    site.query(
        "CREATE FUNCTION stall() RETURNS boolean LANGUAGE sql AS"
        " 'SELECT pg_advisory_xact_lock(1) IS NOT NULL';"
        "CREATE FUNCTION add_stall() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN"
        " IF EXISTS (SELECT FROM pg_event_trigger_ddl_commands() WHERE command_tag = 'CREATE TABLE'"
        " AND object_identity = 'public.tables_total') THEN"
        " ALTER TABLE tables_total ADD CHECK (stall()); END IF; END $$;"
        "CREATE EVENT TRIGGER stalling ON ddl_command_end EXECUTE FUNCTION add_stall()"
    )
    with psycopg.connect(site.environment["DATABASE_URL"]) as holder:
        holder.execute("SELECT pg_advisory_xact_lock(1)")
        restoring = site.spawn("restore", "backup")
        until(lambda: site.query("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'advisory'"))
        kill_tree(restoring)
    return site, before, contents(site)


@pytest.fixture(scope="module")
def move(make_target, migrated, interrupted):
    """Gives a release's moved and running site, which the tests of this file share.

    The first release's move is a second attempt, after the one that was killed.
    """

    @cache
    def site_of(release):
        site = interrupted[0] if release == FIRST else make_target(migrated, release)
        in_backup(site, "UPDATE sqlite_sequence SET seq = 70 WHERE name = 'tables_apitoken'")
        assert "secret.key" not in (done := site.attempt("restore", "backup")).stderr
        assert done.returncode == 0, done.stderr
        site.counts = {table: len(rows) for table, rows in contents(site).items()}
        return running.enter_context(sites.serving(site, restored=True))

    with ExitStack() as running:
        yield site_of


@pytest.fixture(params=RELEASES, ids=name_of)
def moved(request, move):
    return move(request.param)


@pytest.fixture(scope="module")
def moved_to_empty(make_target, tmp_path_factory):
    """A stored site is upgraded, rolled up and packed, and then moved with the wrong secret key."""
    target, embedded = make_target(), StackedSite(tmp_path_factory.mktemp("embedded"))
    sites.install_keys(embedded, FIRST, "sqlite")
    for site in (embedded, target):  # Only past days are rolled up.
        sites.set_date(site, FIRST.reopened_at + timedelta(days=2))
    embedded.run("restore", backup := target.folder / "backup")
    events = checks.stored_events(embedded.run("export"))
    embedded.run("pack", "--older-than", 0)
    backup.unlink()
    embedded.run("backup", backup)
    said = {"before": target.attempt("audit").stderr}
    (target.folder / "data/secret.key").write_text("another site's")
    done = target.attempt("restore", "backup")
    assert done.returncode == 0, done.stderr
    said["restore"] = done.stderr
    return SimpleNamespace(target=target, embedded=embedded, events=events, said=said)


def in_backup(site, statement):
    with closing(sqlite3.connect(site.folder / "backup", isolation_level=None)) as backup:
        return backup.execute(statement).fetchall()


def contents(site):
    with psycopg.connect(site.environment["DATABASE_URL"], autocommit=True) as database:
        tables = database.execute("SELECT relname FROM pg_stat_user_tables").fetchall()
        return {name: database.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}


def refusal(site):
    before, done = contents(site), site.attempt("restore", "backup")
    assert (done.returncode, done.stdout, contents(site)) == (2, "", before)
    return done.stderr


def test_an_empty_database_takes_a_backup_of_this_release_once(moved_to_empty):
    site, said = moved_to_empty.target, moved_to_empty.said
    assert str(site.folder / "data") in said["before"]
    assert "guests lose their chips" in said["restore"]
    site.run("audit")
    assert "already holds a site with players" in refusal(site)


def test_a_packed_site_moves_with_every_event(moved_to_empty):
    site, events = moved_to_empty.target, moved_to_empty.events
    assert site.query("SELECT count(*) FROM ledger_event")[0][0] < len(events) / 2
    assert events < checks.stored_events(site.run("export"))


def test_a_site_old_enough_to_have_rollups_is_restored_on_either_database(moved_to_empty):
    site, embedded = moved_to_empty.target, moved_to_empty.embedded
    embedded.run("restore", site.folder / "backup")
    embedded.run("audit")
    for table in ("tables_gamerollup", "tables_playerrollup", "tables_cashierrollup"):
        count = f"SELECT count(*) FROM {table}"
        assert site.query(count) == in_backup(site, count) != [(0,)]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("INSERT INTO django_migrations VALUES (99, 'tables', '9999_x', '')", "a later release"),
        ("UPDATE tables_total SET net = 'much'", "tables_total could not be copied"),
        ("UPDATE tables_apitoken SET player_id = 999", "tables_apitoken"),
        ("UPDATE tables_floor SET key = 'other'", "The dealing key is not the one"),
    ],
)
def test_a_backup_that_cannot_be_moved_is_refused(make_target, migrated, damage, cause):
    site = make_target(migrated)
    in_backup(site, damage)
    assert cause in refusal(site)


def test_another_programs_database_is_left_alone(make_target):
    site = make_target()
    site.query("CREATE TABLE invoices AS SELECT 1 AS number")
    assert "such as invoices" in refusal(site)


def test_no_key_is_made_in_a_mistyped_data_folder(make_target, migrated):
    site = make_target(migrated)
    site.environment["CASINO_DATA_DIR"] = str(mistyped := site.folder / "dta")
    for command in (["checkpoint"], ["replace-key"], ["export", "--public-key"]):
        done = site.attempt(*command)
        assert (done.returncode, str(mistyped) in done.stderr) == (2, True)
    for command in ("audit", "export", "rebuild"):  # They need only the database.
        site.run(command)
    assert not mistyped.exists()


def test_a_move_that_is_killed_changes_nothing_and_can_be_run_again(interrupted, move):
    site, before, after = interrupted
    assert after == before
    assert move(FIRST) is site


# The tests of running sites come last, so that those sites do not idle through the others.
def test_no_table_loses_a_row_and_no_id_is_given_out_twice(moved):
    stored = in_backup(moved, "SELECT name FROM sqlite_schema WHERE type = 'table'")
    # The upgrade drops the stored odds and choices, which are worked out again. The restore signs
    # staff out, and the players' sessions have checks of their own.
    dropped = {"sqlite_sequence", "tables_keptodds", "tables_storedchoices"}
    dropped |= {"django_session", "accounts_signin"}
    expected = Counter(console_logentry=1)  # The move itself is logged.
    for table in {name for (name,) in stored} - dropped:
        [(count,)] = in_backup(moved, f"SELECT count(*) FROM {table}")
        expected["console_logentry" if table in NOW_IN_THE_LOG else table] += count
    for table, count in expected.items():
        assert moved.counts[table] >= count, table
    assert moved.query("SELECT nextval('tables_apitoken_id_seq')") == [(71,)]
    assert not (moved.folder / "data/casino.sqlite3").exists()


def test_a_permission_keeps_its_id_and_so_its_holders(moved):
    query = "SELECT id FROM auth_permission WHERE codename = 'run_floor'"
    assert moved.query(query) == in_backup(moved, query) != []


@pytest.mark.parametrize(("release", "check"), RELEASES_AND_CHECKS, ids=name_of)
def test_after_the_move(move, release, check):
    site = move(release)
    check(site, site.facts)


def test_a_guest_keeps_their_chips_and_their_open_round_is_refunded(moved):
    before, guest = moved.facts["guest"]["me"], Browser(moved, moved.facts["guest"]["cookies"])
    assert guest.get("me")["balance"] == before["balance"] + before["held"] > before["balance"]
    assert guest.get("rounds")["results"][0]["status"] == "voided"


def test_the_books_hold_and_are_still_append_only(moved):
    checks.the_books_hold(moved)
    for table in ("ledger_event", "proof_checkpoint"):
        with pytest.raises(psycopg.Error, match="append-only"):
            moved.query(f"DELETE FROM {table}")
    assert "Traceback" not in moved.log


def test_a_running_site_is_not_replaced_from_another_machine(move, make_target):
    moved, other = move(FIRST), make_target()
    other.environment["DATABASE_URL"] = moved.environment["DATABASE_URL"]
    assert "Stop it first" in other.attempt("restore", "backup").stderr
