"""`make bench`. docs/develop/performance.md says what each measure is for."""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.ledgers import Ledgers
from benchmarks.measures import (
    ageing,
    books,
    checkpoints,
    commands,
    costs,
    crowd,
    feed,
    forms,
    interference,
    opening,
    operator,
    packs,
    pages,
    running,
    webhooks,
)
from benchmarks.stopping import stop_everything_on_a_signal
from ledger.processes import allow_many_sockets
from tests.support.services import PostgreSQL

MEASURES = {
    "commands": commands.against_baseline,
    "full-table": costs.at_a_full_table,
    "slow-disk": costs.on_a_slow_disk,
    "written": costs.in_bytes_written,
    "large": commands.on_a_large_ledger,
    "crowd": crowd.at_shared_tables,
    "rooms": crowd.in_rooms,
    "bots": crowd.in_rooms_with_bots,
    "opening": opening.of_a_table,
    "feed": feed.cost_to_play,
    "webhooks": webhooks.to_receivers,
    "books": books.on_a_million,
    "new-audit": books.of_new_play,
    "player": pages.of_a_player,
    "console": pages.of_the_console,
    "club": pages.of_a_club,
    "ageing": ageing.of_reports,
    "statement": pages.period_statement,
    "forms": forms.of_players,
    "actions": forms.of_operators,
    "operator": operator.of_each_call,
    "checkpoints": checkpoints.as_they_pile_up,
    "downloads": pages.downloads,
    "interference": interference.of_slow_things,
    "disk": running.disk,
    "packs": packs.against_rows,
    "start": running.starting,
    "deadlines": running.deadlines,
    "cli": running.small_commands,
    "memory": books.on_ten_million,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default: all")
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the grown sites for reuse")
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the grown sites' sizes, not their ages"
    )
    chosen = parser.parse_args()
    if not 0.001 <= chosen.scale <= 100:
        parser.error("--scale is from 0.001 to 100")
    if unknown := set(chosen.measures) - set(MEASURES):
        parser.error(f"there is no measure {unknown.pop()!r}")
    allow_many_sockets()
    if chosen.scale != 1:
        print(f"The grown sites are {chosen.scale:g} times the sizes that are named below.")
    for database in [chosen.only] if chosen.only else ["sqlite", "postgresql"]:
        with ExitStack() as cleanup:
            scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
            stop_everything_on_a_signal(scratch)
            home = chosen.keep or scratch
            folder = home.resolve() / f"{database}-{chosen.scale:g}"
            folder.mkdir(parents=True, exist_ok=True)
            postgresql = None
            if database == "postgresql":
                home.chmod(0o755)  # PostgreSQL may run as another user.
                postgresql = PostgreSQL(folder / "cluster")
                cleanup.callback(postgresql.stop)
            for name in chosen.measures or MEASURES:
                for line in MEASURES[name](Ledgers(folder, postgresql, chosen.scale)):
                    print(f"{database:<10} {name:<12} {line}", flush=True)


if __name__ == "__main__":
    main()
