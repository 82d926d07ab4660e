"""Makes, reads and loads backups of PostgreSQL, through its own programs."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from django.db import connection

from ledger.refusals import bad_input

# Version 17 of pg_restore writes this line, which an older server would refuse.
_NEWER_SETTING = b"SET transaction_timeout = 0;\n"


def is_dump(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(5) == b"PGDMP"


def save(target: Path) -> None:
    with target.open("wb") as file:
        _run(["pg_dump", "--format=custom", "--no-password"], file, _environment())


def read_through(dump: Path) -> None:
    """Raises if any part of the dump is missing or cannot be decompressed."""
    _run(["pg_restore", "--file=-", str(dump.resolve())], subprocess.DEVNULL)


def rows_of(dump: Path, table: str) -> list[dict[str, str]]:
    """Reads a small table, whose values are left as COPY writes them."""
    command = ["pg_restore", "--file=-", "--data-only", f"--table={table}", str(dump.resolve())]
    copied = _run(command, subprocess.PIPE).replace("\r\n", "\n").partition("\nCOPY ")[2]
    heading, *lines = copied.partition("\n\\.\n")[0].split("\n")
    columns = heading.partition("(")[2].partition(")")[0].replace('"', "").split(", ")
    return [dict(zip(columns, line.split("\t"), strict=True)) for line in lines]


def load(dump: Path, first: list[str]) -> None:
    """Runs the statements `first` and loads the dump, in one transaction.

    pg_restore cannot add statements to its own transaction, so its script goes through psql. COMMIT
    is sent only after the whole script, so a failure or a kill changes nothing.
    """
    # The site's role owns what is restored, since the roles that the dump names may not exist here.
    read = [_program("pg_restore"), "--file=-", "--no-owner", "--no-privileges", "--no-comments"]
    write = [_program("psql"), "--no-psqlrc", "--no-password", "--set=ON_ERROR_STOP=1"]
    write += ["--set=VERBOSITY=terse"]  # The details of an error may quote a row, with its secrets.
    pipe, environment = subprocess.PIPE, _environment()
    with TemporaryFile() as errors:
        with (
            suppress(BrokenPipeError),  # psql has stopped at an error, which is reported below.
            subprocess.Popen([*read, dump.resolve()], stdout=pipe, stderr=errors) as script,
            subprocess.Popen(
                write, stdin=pipe, stdout=subprocess.DEVNULL, stderr=errors, env=environment
            ) as psql,
        ):
            assert psql.stdin
            assert script.stdout
            psql.stdin.write("".join(f"{each};\n" for each in ["BEGIN", *first]).encode())
            psql.stdin.writelines(line for line in script.stdout if line != _NEWER_SETTING)
            if script.wait() == 0:
                psql.stdin.write(b"COMMIT;\n")
        if script.returncode or psql.returncode:
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip()
            raise OSError(f"{dump} could not be restored, and nothing was changed: {cause}")


def _environment() -> dict[str, str]:
    """Gives the site's connection as variables, since any user can read a program's arguments."""
    connection.ensure_connection()
    if getattr(connection, "behind_pooler", False):
        # pg_dump and pg_restore empty their session's search path. A pooler would then hand that
        # session to the site, which would find no tables.
        raise bad_input(
            "DATABASE_URL leads to a pooler, which PostgreSQL's backup programs would disturb. "
            "Give this command, or the workers, the address of PostgreSQL itself"
        )
    options = [each for each in connection.connection.pgconn.info if each.envvar and each.val]
    return {**os.environ, **{each.envvar.decode(): os.fsdecode(each.val) for each in options}}


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise OSError(
        f"{name} is not on the PATH. Install PostgreSQL's client programs, in a version no older "
        "than the server's (on Debian, postgresql-client)."
    )


def _run(
    command: list[str], output: IO[bytes] | int, environment: dict[str, str] | None = None
) -> str:
    program = [_program(command[0]), *command[1:]]
    done = subprocess.run(
        program, stdout=output, stderr=subprocess.PIPE, env=environment, check=False
    )
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise ChildProcessError(cause or f"{command[0]} ended with status {done.returncode}")
    return (done.stdout or b"").decode(errors="replace")
