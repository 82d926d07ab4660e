"""Starts a test's `casino` by forking a process that has already imported the libraries.

Importing them is two thirds of what a short command costs. The project's own code and its settings
are still loaded afresh each time, and a plain `Site` always starts a whole new interpreter.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from setproctitle import getproctitle

# None of these reads Django's settings, or the environment of a site, as it is imported.
LIBRARIES = """
    a2wsgi aiohttp celery.app.base celery.apps.worker celery.beat celery.concurrency.solo
    celery.result celery.worker.components celery.worker.consumer cryptography.fernet
    cryptography.hazmat.primitives.serialization django.contrib.admin django.contrib.postgres.fields
    django.core.handlers.wsgi django.core.mail django.core.management
    django.db.backends.sqlite3.base django.db.migrations.autodetector django.db.migrations.executor
    django.db.models.sql.compiler django.template.defaulttags django.test django.views.generic
    environ kombu.transport.redis markdown msgspec PIL.Image platformdirs psycopg requests
    rich.progress segno starlette.routing time_machine uvicorn.protocols.http.httptools_impl
    uvicorn.protocols.websockets.websockets_sansio_impl uvloop websockets yaml zstandard
"""
_LONGEST_REQUEST = 2**20
_asking = threading.Lock()
_has_succeeded = threading.Event()


class Forked:
    """As much of `subprocess.Popen` as the tests use, for `python -m MODULE ARGUMENTS`."""

    def __init__(
        self,
        arguments: Sequence[str],
        env: Mapping[str, str],
        cwd: Path,
        stdout: IO[bytes],
        stderr: IO[bytes],
    ) -> None:
        self.returncode: int | None = None
        reading, writing = os.pipe()
        request = json.dumps([arguments, env, str(cwd)]).encode()
        with _asking:
            socket.send_fds(_server(), [request], [stdout.fileno(), stderr.fileno(), writing])
        os.close(writing)
        self._news = os.fdopen(reading, "rb", buffering=0)
        self.pid = int(self._news.readline())

    def poll(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None:
            (watch := select.poll()).register(self._news, select.POLLIN)
            if not watch.poll(None if timeout is None else timeout * 1000):
                raise subprocess.TimeoutExpired("casino", timeout or 0)
            with self._news:
                self.returncode = int(self._news.readline())
        return self.returncode

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


def run(arguments: Sequence[str], **options: Any) -> "subprocess.CompletedProcess[str]":
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        status = Forked(arguments, stdout=out, stderr=errors, **options).wait()
        out.seek(0)
        errors.seek(0)
        texts = out.read().decode(), errors.read().decode()
    return subprocess.CompletedProcess(arguments, status, *texts)


@cache
def _server() -> socket.socket:
    """It ends when this process does, since its socket then closes."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    root = Path(__file__).parents[2]
    with theirs:
        subprocess.Popen([sys.executable, "-m", __name__], stdin=theirs, env=environment, cwd=root)
    return ours


def _serve() -> tuple[list[str], dict[str, str], str]:
    """Returns only in a new process, with what that is to run."""
    for library in LIBRARIES.split():
        import_module(library)
    getproctitle()  # Its first call finds the room for titles, which needs the first environment.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=0)
    while (asked := socket.recv_fds(requests, _LONGEST_REQUEST, 3))[0]:
        out, errors, news = files = asked[1]
        if os.fork() == 0:
            # This process stays between the two, to report the new one's id and how it ended.
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if pid := os.fork():
                with suppress(BrokenPipeError):
                    os.write(news, b"%d\n" % pid)
                    os.write(news, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                os._exit(0)
            os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)  # It becomes the input.
            os.dup2(out, 1)
            os.dup2(errors, 2)
            os.closerange(min(files), max(files) + 1)
            return json.loads(asked[0])  # type: ignore[no-any-return]
        for file in files:
            os.close(file)
    sys.exit()


def _skip_teardown() -> None:
    """Freeing every object, as Python does last of all, is a quarter of a short command's cost."""
    if _has_succeeded.is_set():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


if __name__ == "__main__":
    atexit.register(_skip_teardown)  # What is registered later still runs, before it.
    sys.argv, environment, folder = _serve()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    tempfile.tempdir = None  # So that it follows the new TMPDIR.
    for path in environment["PYTHONPATH"].split(os.pathsep):
        if (customisation := Path(path, "sitecustomize.py")).exists():
            runpy.run_path(str(customisation))  # Python itself would have run it as it started.
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    _has_succeeded.set()
