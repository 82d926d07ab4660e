"""A real site in processes of its own, driven through the `casino` command."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast
from urllib.request import ProxyHandler, build_opener

from tests.support import launcher
from tests.support.once import FOLDER_VARIABLE
from tests.support.services import free_port, kill_tree, until

ROOT = Path(__file__).resolve().parents[2]
CASINO = (sys.executable, str(ROOT / "manage.py"))
# Code for `Site.python`, which defines a function that signs someone in.
SIGN_IN = """
import json
from django.test import Client
from ledger.models import Player
def session_of(user, **extra):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    session = client.session
    session.update(extra)
    session.save()
    return session.session_key
"""


class Site:
    def __init__(self, folder: Path, command: Sequence[str] = CASINO, **settings: str) -> None:
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = command
        folder.mkdir(parents=True, exist_ok=True)
        self.log_path = folder / "site.log"
        ours = ("CASINO_", "DATABASE_URL", "REDIS_URL", "DJANGO_", "PYTHONDONTWRITEBYTECODE")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | {
            "CASINO_DATA_DIR": str(folder / "data"),
            "CASINO_COMMAND_RATE": "100000",
            "CASINO_KEY_RATE": "100000",
            **settings,
        }
        self.processes: list[subprocess.Popen[bytes]] = []
        self.server: subprocess.Popen[bytes]

    def attempt(self, *arguments: object) -> "subprocess.CompletedProcess[str]":
        command = [*self.command, *map(str, arguments)]
        if self._may_be_forked():
            return launcher.run(command[2:], env=self.environment, cwd=self.folder)
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )

    def run(self, *arguments: object) -> str:
        """The output of a command that must succeed."""
        done = self.attempt(*arguments)
        if done.returncode:
            raise RuntimeError(f"{arguments} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def python(self, code: str) -> str:
        """The output of code that runs with the site's settings and database."""
        prelude = f"import sys; sys.path.append({str(ROOT)!r})\n"
        return self.run("shell", "--no-imports", "-c", prelude + code)

    def spawn(self, *arguments: object) -> "subprocess.Popen[bytes]":
        with self.log_path.open("ab") as log:
            command = [*self.command, *map(str, arguments)]
            # A site that is killed leaves its temporary files behind.
            environment = {**self.environment, "TMPDIR": str(self.folder)}
            options: Any = {"env": environment, "cwd": self.folder, "stdout": log, "stderr": log}
            if self._may_be_forked():
                process = cast("subprocess.Popen[bytes]", launcher.Forked(command[2:], **options))
            else:
                process = subprocess.Popen(command, **options)
        self.processes.append(process)
        return process

    def _may_be_forked(self) -> bool:
        """Only the tests' own launchers may be, and only if they run this checkout."""
        last_path = self.environment.get("PYTHONPATH", "").split(os.pathsep)[-1]
        is_ours = self.command[1:2] == ("-m",) and last_path == str(ROOT)
        return is_ours and sys.platform == "linux" and FOLDER_VARIABLE in os.environ

    def serve(self, *arguments: object, port: int = 0) -> "subprocess.Popen[bytes]":
        """Starts a web process, and returns once it takes bets.

        With `port`, it is an extra web process for the same site.
        """
        process = self.spawn("serve", "--port", port or self.port, *arguments)
        if not port:
            self.server = process

        def healthy() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"the site stopped:\n{self.log}")
            address = f"http://127.0.0.1:{port or self.port}/healthz"
            with build_opener(ProxyHandler({})).open(address, timeout=5):
                return True

        until(healthy, 120)
        return process

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    def operator(self, name: str = "admin") -> str:
        """Resets an operator, and returns their password."""
        return str(re.findall(r"Password (\S+)", self.run("operator", name))[0])

    def stop(self) -> None:
        while self.processes:
            kill_tree(self.processes.pop())
