"""Who may call each route of the operator's API. The routes are found in Django's addresses."""

import re

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.test import Client
from django.urls import get_resolver

from casino.integration import keys, players
from casino.integration.keys import SCOPES
from casino.integration.models import ApiKey
from tables.writing.players import issue_token

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_only]

PREFIX = "/api/v1/operator/"
METHODS = ("get", "put", "post", "patch", "delete")
ADDRESSES = [
    (re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", f"/{route}"), view)
    for view, route, *_ in extract_views_from_urlpatterns(get_resolver().url_patterns)
]
# A view here that is not an OperatorEndpoint, or has no scope, fails the whole file.
ROUTES = {
    (method, path): view.cls.scope
    for path, view in ADDRESSES
    if path.startswith(PREFIX)
    for method in METHODS
    if hasattr(view.cls, method)
}


@pytest.fixture(autouse=True)
def _no_rate_limit(settings):
    settings.KEY_RATE = 10**6


def answers(secret, client=None, routes=ROUTES):
    """Each route's status and error code. The bodies are malformed, so nothing is changed."""
    client, found = client or Client(), {}
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    for method, path in routes:
        address = re.sub(r"{\w+}", "1", path)
        response = client.generic(method, address, "[", "application/json", headers=headers)
        found[method, path] = response.status_code, response.json().get("error", {}).get("code")
    return found


def allowed(secret):
    found = answers(secret)
    assert {status for status, _ in found.values()} <= {200, 400, 403, 404}
    return {route for route, answer in found.items() if answer != (403, "forbidden")}


@pytest.mark.parametrize("scope", SCOPES)
def test_a_scope_opens_its_own_routes_and_no_others(scope):
    own = {route for route, needed in ROUTES.items() if needed == scope}
    assert own
    assert allowed(keys.make("one", [scope])) == own


def test_every_route_needs_a_scope_that_a_key_can_have():
    assert set(ROUTES.values()) == set(SCOPES)


def revoked_key():
    secret = keys.make("gone", SCOPES)
    keys.revoke(ApiKey.objects.get(), None, "It leaked", sign_out=False)
    return secret


@pytest.mark.parametrize(
    "make_secret",
    [
        pytest.param(lambda: "", id="no key"),
        pytest.param(lambda: keys.make("shop", SCOPES)[:-1], id="part of a key"),
        pytest.param(revoked_key, id="a revoked key"),
        pytest.param(lambda: issue_token(players.make("1")), id="a player's token"),
    ],
)
def test_only_a_key_in_force_signs_in(make_secret):
    assert answers(make_secret()) == dict.fromkeys(ROUTES, (401, "not_signed_in"))


def test_a_superusers_cookies_are_not_a_key(console_client, settings):
    client = console_client()
    session = client.cookies[settings.CONSOLE_COOKIE_NAME].value
    client.cookies[settings.SESSION_COOKIE_NAME] = session
    assert answers("", client) == dict.fromkeys(ROUTES, (401, "not_signed_in"))


@pytest.fixture
def operations(client):
    paths = client.get("/api/schema").json()["paths"]
    return {(method, path): each for path in paths for method, each in paths[path].items()}


def test_a_key_is_not_a_players_token(operations):
    routes = operations.keys() - ROUTES.keys()
    found = answers(keys.make("shop", SCOPES), routes=routes)
    assert found == answers("", routes=routes)
    assert found["get", "/api/v1/me"] == (401, "not_signed_in")


def test_the_schema_gives_every_route_with_its_scope_and_its_answer(operations):
    described = {route: each for route, each in operations.items() if route[1].startswith(PREFIX)}
    security = {route: each["security"] for route, each in described.items()}
    assert security == {route: [{"key": [scope]}] for route, scope in ROUTES.items()}
    assert [route for route, each in described.items() if "4XX" not in each["responses"]] == []
