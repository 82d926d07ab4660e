from io import BytesIO

import pytest
from django.contrib.auth.hashers import MD5PasswordHasher, get_hasher
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from django.utils.translation import gettext

from casino.accounts.records import personal_data
from casino.console.access import staff
from casino.serving.replies import PIECE_BYTES, DjangoReply
from tables.live import lanes
from tests.support.gambler import Gambler

REQUESTS = {
    lanes.DOWNLOADS: """GET /statement.csv, GET /account/data, GET /admin/reports/day.csv,
        GET /admin/statement.csv, GET /admin/audits/ledger.jsonl,
        GET /admin/audits/checkpoints.jsonl, GET /admin/audits/evidence.zip,
        GET /api/v1/rounds/classic-1/receipt""",
    lanes.PASSWORDS: """POST /login, POST /signup, POST /reset/a/b, POST /account/password,
        POST /account/email, POST /account/close, POST /admin/login/, POST /admin/password/,
        POST /admin/staff/add/, POST /admin/staff/1/reset/""",
    lanes.MAIL: "POST /reset",
    lanes.ODDS: """GET /history/coach, GET /rounds/classic-1/coach, POST /admin/games/_new/,
        POST /admin/games/classic/change/, GET /practice""",
    lanes.HINTS: "GET /api/v1/tables/classic/hint, GET /api/v1/rounds/classic-1/review",
    lanes.COMMANDS: "POST /api/v1/tables/classic/commands",
    lanes.API: "GET /api/v1/rounds, PUT /api/v1/me/limits",
    lanes.PAGES: "GET /login, GET /admin/reports/day/, POST /play, GET /nowhere",
}


def words(request):
    return StreamingHttpResponse(gettext("Balance").ljust(PIECE_BYTES) for _ in range(4))


urlpatterns = [
    path("words", words),
    path("<int:status>", lambda request, status: HttpResponse("a body", status=status)),
]


@pytest.fixture
def plain_views(db, settings, monkeypatch):
    settings.ROOT_URLCONF = __name__
    # A real request ends by closing a connection that is in a transaction, as the test's is.
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)


def reply_to(method, address, language="en"):
    environ = {"REQUEST_METHOD": method, "PATH_INFO": address, "HTTP_HOST": "localhost"}
    environ |= {"wsgi.input": BytesIO(), "HTTP_ACCEPT_LANGUAGE": language}
    return DjangoReply(WSGIHandler(), environ)


@pytest.mark.parametrize("lane", lanes.LANES, ids=lambda lane: lane.name)
def test_each_kind_of_request_goes_to_its_lane(lane):
    assert {lanes.lane_for(*request.split()) for request in REQUESTS[lane].split(",")} == {lane}


@pytest.mark.usefixtures("plain_views")
def test_downloads_that_take_turns_on_a_thread_each_keep_their_language():
    bodies = {reply_to("GET", "/words", language): b"" for language in ("fr", "en")}
    while not all(reply.finished for reply in bodies):
        for reply in bodies:
            bodies[reply] += reply.next_messages()[-1]["body"]
    assert [body.split() for body in bodies.values()] == [[b"Solde"] * 4, [b"Balance"] * 4]


@pytest.mark.usefixtures("plain_views")
@pytest.mark.parametrize("request_line", ["GET /204", "GET /304", "HEAD /words"])
def test_a_reply_that_may_have_no_body_has_none_whatever_the_view_gave(request_line):
    start, body = reply_to(*request_line.split()).next_messages()
    assert b"content-length" not in dict(start["headers"])
    assert (body["body"], body["more_body"]) == (b"", False)


class WatchedHasher(MD5PasswordHasher):
    """Notes how many transactions are open at each hashing."""

    def __init__(self):
        self.depths = []

    def encode(self, password, salt):
        self.depths.append(len(connection.atomic_blocks))
        return super().encode(password, salt)


def test_no_staff_password_is_hashed_while_bets_would_wait_for_the_transaction(db, settings):
    settings.PASSWORD_HASHERS = [f"{__name__}.WatchedHasher"]
    depths = get_hasher().depths
    boss, _ = staff.create_or_reset("boss")
    staff.add("clerk", [], boss, "Hired")
    staff.reset(staff.members().get(username="clerk").pk, boss, "Forgot")
    assert depths == [len(connection.atomic_blocks)] * 3


def test_a_players_data_is_of_one_moment_however_long_the_reader_pauses(db):
    gambler = Gambler()
    gambler.play_round()
    at_once = b"".join(personal_data.document(gambler.player))
    pieces = personal_data.document(gambler.player)
    beginning = next(pieces)
    gambler.play_round()
    assert beginning + b"".join(pieces) == at_once
