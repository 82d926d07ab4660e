"""`make run-full`: PostgreSQL, Redis, two web processes and two workers on this machine."""

import argparse
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.support.services import MissingProgramError, PostgreSQL, Redis
from tests.support.site import CASINO, ROOT

# As root, PostgreSQL runs as its own user, who may not be able to enter the checkout.
_HOME = Path("/var/tmp/vingt-et-un-full") if os.geteuid() == 0 else ROOT / ".full-stack"


def run(folder: Path, port: int) -> int:
    with ExitStack() as started:
        folder.mkdir(parents=True, exist_ok=True)
        database = PostgreSQL(folder / "postgresql")
        started.callback(database.stop)
        redis = Redis()
        started.callback(redis.kill)
        if not database.query("SELECT 1 FROM pg_database WHERE datname = 'casino'"):
            database.new_database("casino")
        settings = {
            "CASINO_DATA_DIR": str(folder / "data"),
            "DATABASE_URL": database.url("casino"),
            "REDIS_URL": redis.url,
        }
        environment = os.environ | settings
        subprocess.run([*CASINO, "migrate", "--verbosity=0"], env=environment, check=True)
        exports = " ".join(f"{name}={value}" for name, value in settings.items())
        print(f"For other casino commands on this site:\n  export {exports}", flush=True)
        for arguments in (["worker"], ["worker"], ["serve", "--workers=2", f"--port={port}"]):
            process = subprocess.Popen([*CASINO, *arguments], env=environment)
            started.callback(process.wait)
            started.callback(process.terminate)
        with suppress(KeyboardInterrupt):
            return process.wait()
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=_HOME, help="where its data is kept")
    parser.add_argument("--port", type=int, default=8000)
    chosen = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(run(chosen.folder.resolve(), chosen.port))
    except MissingProgramError as error:
        sys.exit(str(error))
