"""Celery and the relay against a real Redis: its address, its certificate, and sharing it."""

import shutil
import subprocess

import pytest
import redis

from tests.support import schema
from tests.support.certificates import certify
from tests.support.live import StackedSite
from tests.support.services import Redis, free_port, kill_tree, program, until

pytestmark = pytest.mark.slow

PASSWORD = "p/ss;w@rd#1?"
# Sends a task, and pings as the relay. It prints what came of each.
SEND = """
from django.conf import settings
from casino.celery import app
from tables.live.relay import Relay
def send_task():
    app.connection_for_write().ensure_connection(max_retries=0)
    app.send_task("casino.tidying.tasks.tidy_logs")
for name, send in [("task", send_task), ("news", Relay(settings.REDIS_URL)._redis.ping)]:
    try:
        send()
        print(name, "sent")
    except Exception as error:
        print(name, error)
"""


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """A Redis with TLS and a password: its port, and the folder of certificates."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    certify(folder, "ours")
    certify(folder, "other")
    command = [program("redis-server", "redis-server"), "--port", "0", "--tls-port", str(port)]
    command += ["--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD]
    command += ["--tls-cert-file", "ours.pem", "--tls-key-file", "ours.key"]
    command += ["--tls-auth-clients", "no"]
    server = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    tls = {"ssl": True, "ssl_ca_certs": str(folder / "ours.pem")}
    try:
        with redis.Redis("127.0.0.1", port, 3, PASSWORD, **tls) as client:
            until(client.ping)
            yield port, folder, client
    finally:
        kill_tree(server)


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    site = StackedSite(tmp_path_factory.mktemp("stocked"))
    schema.copy_into(site)
    site.run("migrate", "--skip-checks")
    return site


@pytest.fixture
def plain():
    server = Redis()
    yield server
    server.kill()


def send(site, url, **variables):
    return StackedSite(site.folder, REDIS_URL=url, **variables).python(SEND).splitlines()


def test_a_private_authority_and_a_pasted_password_serve_tasks_and_news_alike(stocked, secure):
    port, folder, client = secure
    options = f"db=3&ssl_ca_certs={folder}/ours.pem&ssl_cert_reqs=CERT_REQUIRED&socket_timeout=9"
    url = f"rediss://:{PASSWORD}@127.0.0.1:{port}?{options}"
    assert send(stocked, url) == ["task sent", "news sent"]
    assert client.keys("*:jobs")


@pytest.mark.parametrize(
    "place",
    [
        "127.0.0.1:{port}",
        "127.0.0.1:{port}?ssl_ca_certs={folder}/other.pem",
        "localhost:{port}?ssl_ca_certs={folder}/ours.pem",
    ],
    ids=["unknown authority", "another authority", "another name"],
)
def test_a_bad_certificate_is_refused_for_tasks_and_news_alike(stocked, secure, place):
    port, folder, _ = secure
    lines = send(stocked, "rediss://" + place.format(port=port, folder=folder))
    assert ["CERTIFICATE_VERIFY_FAILED" in line for line in lines] == [True, True]


def test_another_programs_celery_variables_are_ignored(stocked, plain):
    elsewhere = plain.url.replace("/0", "/5")
    names = ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND")
    stray = {f"CELERY_{name}": elsewhere for name in names}
    stray |= {"CELERY_CONFIG_MODULE": "absent", "CELERY_LOADER": "absent.Loader"}
    assert send(stocked, plain.url, **stray) == ["task sent", "news sent"]
    assert list(plain.client.info("keyspace")) == ["db0"]


def test_a_worker_leaves_the_tasks_of_another_site_even_a_copy_of_its_own(stocked, plain, tmp_path):
    shutil.copytree(stocked.folder / "data", tmp_path / "data")
    send(stocked, plain.url)
    [theirs] = [key for key in plain.client.keys("*jobs") if b"binding" not in key]
    copy = StackedSite(tmp_path, REDIS_URL=plain.url)
    try:
        copy.spawn("worker")
        # A worker can take longer to start than the usual client waits for a line.
        with redis.Redis.from_url(plain.url, socket_timeout=120).monitor() as commands:
            # Twice, so that the first wait for a job has surely ended.
            for _ in range(2):
                until(lambda: _waits_for_jobs(commands.next_command()["command"]))
    finally:
        copy.stop()
    assert plain.client.llen(theirs) == 1
    assert "ERROR" not in copy.log


def _waits_for_jobs(command):
    return command.startswith("BRPOP") and "jobs" in command


def test_each_site_and_each_database_number_has_its_own_news(stocked, plain, tmp_path):
    sites = [
        StackedSite(stocked.folder, REDIS_URL=plain.url),
        StackedSite(stocked.folder, REDIS_URL=plain.url.replace("/0", "/1")),
        StackedSite(tmp_path, REDIS_URL=plain.url),
    ]
    schema.copy_into(sites[-1])
    try:
        for site in sites:
            site.serve()
        until(lambda: len(plain.client.client_list("pubsub")) == 3)
        assert len(plain.client.pubsub_channels()) == 3
    finally:
        for site in sites:
            site.stop()
