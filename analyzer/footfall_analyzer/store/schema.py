"""Brings a store's tables up to date, by numbered migrations."""

from pathlib import Path

from footfall_agent.errors import FootfallError
from footfall_analyzer.store.engine import Engine

DATABASE = "footfall"

# The engine syncs nothing unless a table asks, and it soon removes merged parts, so merges must sync too.
# It looks for such parts only every few minutes by default, and a collector makes several a second.
# They stay long enough for guarded.py to notice that a merge was cut short, whatever its size, and to go back to them.
DURABLE = (
    "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,"
    " cleanup_delay_period = 3, cleanup_delay_period_random_add = 1, max_cleanup_delay_period = 15,"
    f" old_parts_lifetime = 2, max_suspicious_broken_parts_bytes = {1 << 50}"
)


def migrations() -> dict[int, Path]:
    return {int(path.name[:4]): path for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))}


def statements(path: Path) -> list[str]:
    """Each ends in a semicolon at the end of a line. Each must be harmless to repeat, since a migration can be cut."""
    parts = path.read_text(encoding="utf-8").replace("$durable", DURABLE).split(";\n")
    return [part for part in parts if part.strip()]


def missing(engine: Engine) -> dict[int, Path]:
    """The migrations that the engine's database has not had."""
    known = migrations()
    applied: set[int] = set()
    if engine.query("EXISTS TABLE migrations").rows == [(1,)]:
        applied = {number for (number,) in engine.query("SELECT number FROM migrations").rows}
    if unknown := applied - known.keys():
        raise FootfallError(f"the store is at version {max(unknown)}, made by a later Footfall: upgrade this one")
    return {number: path for number, path in known.items() if number not in applied}


def record(engine: Engine, number: int) -> None:
    engine.execute("INSERT INTO migrations (number) SELECT {number:UInt32}", {"number": number})


def migrate(engine: Engine) -> None:
    for number, path in missing(engine).items():
        for statement in statements(path):
            engine.execute(statement)
        record(engine, number)
