"""PostgreSQL, PgBouncer and Redis servers on loopback, started from the installed programs."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psycopg
import redis

T = TypeVar("T")


class MissingProgramError(Exception):
    pass


def program(name: str, package: str) -> str:
    # Debian keeps PostgreSQL's server programs, and PgBouncer, off a user's PATH.
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    versions = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = versions[-1] if versions else shutil.which(name, path=path)
    if not found:
        raise MissingProgramError(f"{name} is missing: install it (on Debian, `{package}`)")
    return str(found)


def free_port() -> int:
    """A free port, below the range from which the system gives ports to outgoing connections.

    A port in that range could be taken before the server has started.
    """
    while True:
        port = 10_000 + secrets.randbelow(20_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def until(condition: Callable[[], T | None], seconds: float = 60) -> T:
    """Waits for a true value. A connection that fails counts as "not yet"."""
    give_up = time.monotonic() + seconds
    while time.monotonic() < give_up:
        with suppress(OSError, psycopg.OperationalError, redis.RedisError):
            if value := condition():
                return value
        time.sleep(0.03)
    raise TimeoutError(f"still not true after {seconds} s: {condition}")


def descendants(pid: int) -> list[int]:
    listing = subprocess.run(["ps", "-Ao", "ppid=,pid="], capture_output=True, check=True).stdout
    pairs, found = [tuple(map(int, line.split())) for line in listing.splitlines()], [pid]
    for parent in found:
        found += [child for its_parent, child in pairs if its_parent == parent]
    return found[1:]


def kill_tree(process: "subprocess.Popen[Any]") -> None:
    """Kills a process and all of its descendants with signal 9."""
    if process.poll() is None:
        process.send_signal(signal.SIGSTOP)
        for pid in descendants(process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.kill()
    process.wait()


class PostgreSQL:
    """A PostgreSQL server with its default settings, so commits are durable."""

    process: "subprocess.Popen[bytes]"

    def __init__(self, folder: Path | None = None) -> None:
        initdb = program("initdb", "postgresql")
        self.folder = folder or Path(tempfile.mkdtemp(prefix="casino-postgresql-"))
        self.port = free_port()
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if not (self.folder / "PG_VERSION").exists():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.user:
                shutil.chown(self.folder, self.user)
            options = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
            command = [initdb, *options, str(self.folder)]
            subprocess.run(command, user=self.user, cwd="/", check=True, capture_output=True)
        self.start()

    def url(self, database: str) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        command = [program("postgres", "postgresql"), "-D", str(self.folder), "-p", str(self.port)]
        command += ["-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories="]

        def launch() -> "subprocess.Popen[bytes]":
            return subprocess.Popen(
                command, user=self.user, cwd="/", stderr=subprocess.DEVNULL, start_new_session=True
            )

        def ready() -> object:
            if self.process.poll() is not None:  # A killed server's processes may still be dying.
                self.process = launch()
            return self.query("SELECT 1")

        self.process = launch()
        until(ready)

    def query(self, statement: str, database: str = "postgres") -> list[tuple[Any, ...]]:
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement.encode())
            return cursor.fetchall() if cursor.description else []

    def new_database(self, name: str = "") -> str:
        name = name or f"casino_{secrets.token_hex(4)}"
        self.query(f"CREATE DATABASE {name}")
        return self.url(name)

    def kill(self) -> None:
        kill_tree(self.process)

    def stop(self) -> None:
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def remove(self) -> None:
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)


class PgBouncer:
    """A PgBouncer in transaction mode, with default settings but for its address and sign-in."""

    def __init__(self, postgresql: PostgreSQL) -> None:
        command = [program("pgbouncer", "pgbouncer"), "pgbouncer.ini"]
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="casino-pgbouncer-"))
        (self.folder / "users.txt").write_text('"postgres" "pooled"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgresql.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = md5\nauth_file = users.txt\npool_mode = transaction\n"
        )
        if postgresql.user:
            shutil.chown(self.folder, postgresql.user)
        self.process = subprocess.Popen(
            command, user=postgresql.user, cwd=self.folder, stderr=subprocess.DEVNULL
        )
        until(lambda: psycopg.connect(self.url("postgres"))).close()

    def url(self, database: str) -> str:
        return f"postgresql://postgres:pooled@127.0.0.1:{self.port}/{database}"

    def remove(self) -> None:
        kill_tree(self.process)
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, socket_timeout=2)
        self.start()

    def start(self) -> None:
        command = [program("redis-server", "redis-server"), "--port", str(self.port)]
        command += ["--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
        until(self.client.ping)

    def kill(self) -> None:
        kill_tree(self.process)
