"""The Dockerfile's and compose.yaml's commands and settings, run without a container engine."""

import json
import re
import subprocess
import tomllib
from contextlib import ExitStack
from itertools import pairwise
from socket import create_connection

import psycopg
import pytest
import redis
import requests
import yaml

from tests.support import nginx
from tests.support.live import StackedSite
from tests.support.services import PostgreSQL, free_port, kill_tree, program, until
from tests.support.site import ROOT

COMPOSE = (ROOT / "compose.yaml").read_text()
IMAGE = dict(line.split(" ", 1) for line in (ROOT / "Dockerfile").read_text().splitlines())


def services_with(variables):
    def value(found):
        name, sign, default = found.groups()
        return variables[name] if sign == "?" else variables.get(name, default)

    return yaml.safe_load(re.sub(r"\$\{(\w+):([?-])(.*?)\}", value, COMPOSE))["services"]


def start_proxy(site, port):
    command = nginx.configure(site.folder, port, site.port)
    site.processes.append(subprocess.Popen([*command, "-g", "daemon off; master_process off;"]))
    until(lambda: create_connection(("127.0.0.1", port))).close()


def test_nothing_runs_as_root_or_is_open_to_the_network():
    services = yaml.safe_load(COMPOSE)["services"]
    users = {IMAGE["USER"] if "build" in each else each["user"] for each in services.values()}
    assert users == {"casino", "postgres", "redis"}
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert ports == [f"127.0.0.1:8000:{IMAGE['EXPOSE']}"]
    assert set(re.findall(r"\$\{\w+_PASSWORD(..)", COMPOSE)) == {":?"}
    assert f"CASINO_DATA_DIR={IMAGE['VOLUME']}" in IMAGE["ENV"].split()
    assert services["web"]["volumes"] == services["worker"]["volumes"]
    assert services["web"]["volumes"] == [f"keys:{IMAGE['VOLUME']}"]


def test_the_image_is_given_what_the_package_is_built_from_and_no_more():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], project["project"]["readme"]}
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in lines
    given = {line[1:] for line in lines if line.startswith("!")}
    assert given == needed | {"pyproject.toml", "constraints.txt"}
    assert json.loads(IMAGE["ENTRYPOINT"]) == list(project["project"]["scripts"])


@pytest.mark.slow
def test_the_services_make_a_site_that_answers_behind_a_proxy(tmp_path):
    proxy_port, redis_port = free_port(), free_port()
    url = f"https://127.0.0.1:{proxy_port}"
    variables = {"POSTGRES_PASSWORD": "a1b2", "REDIS_PASSWORD": "c3d4", "CASINO_PUBLIC_URL": url}
    assert set(variables) == set(re.findall(r"\$\{(\w+):\?", COMPOSE))
    assert all(f"{name}=" in nginx.GUIDE for name in variables)
    services = services_with(variables)
    with ExitStack() as cleanup:
        cleanup.callback((postgresql := PostgreSQL()).remove)
        user = services["postgresql"]["environment"]["POSTGRES_USER"]
        postgresql.query(f"CREATE ROLE {user} LOGIN")
        postgresql.query(f"CREATE DATABASE {user} OWNER {user}")
        # pg_isready succeeds even for an unknown role, but the server then logs a fatal error.
        _, _, *check = services["postgresql"]["healthcheck"]["test"]
        [as_user] = [after for before, after in pairwise(check) if before == "--username"]
        psycopg.connect(host="127.0.0.1", port=postgresql.port, user=as_user).close()
        name, *options = services["redis"]["command"]
        options += ["--bind", "127.0.0.1", "--port", str(redis_port)]
        cleanup.callback(kill_tree, subprocess.Popen([program(name, name), *options], cwd=tmp_path))
        until(redis.Redis("127.0.0.1", redis_port, password="c3d4").ping)

        # Only the addresses change, since here everything is on loopback.
        settings = {
            name: value.replace("@postgresql:5432", f"@127.0.0.1:{postgresql.port}").replace(
                "@redis:6379", f"@127.0.0.1:{redis_port}"
            )
            for name, value in services["web"]["environment"].items()
        }
        settings["CASINO_PROXIES"] += ",127.0.0.1"
        cleanup.callback((site := StackedSite(tmp_path, **settings)).stop)
        site.run(*services["migrate"]["command"])
        site.spawn(*services["worker"]["command"])
        web = [word.replace("0.0.0.0", "127.0.0.1") for word in json.loads(IMAGE["CMD"])]
        site.spawn(*web, "--port", site.port)
        start_proxy(site, proxy_port)

        http = requests.Session()
        http.trust_env, http.verify = False, str(tmp_path / "site.pem")
        until(lambda: http.get(f"{url}/healthz", timeout=5).ok)
        assert "Play now" in http.get(url).text
        until(lambda: "The worker is running." in site.log)
        assert (tmp_path / "data/dealing.key").exists()
