"""The demo's own folder and home, which never hold real data."""

import os
import shutil
from pathlib import Path

from footfall_agent.errors import UsageError
from footfall_agent.spool.reader import Spool
from footfall_analyzer.drain import drain
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store

SERVICE = "helpdesk-demo"

_NOTICE = "SIMULATED.txt"


def prepare(folder: Path) -> Path:
    """Lay the folder out afresh, and return an empty home for the demo."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _NOTICE).exists():
        raise UsageError(f"{folder} exists and is not the demo's; name another with --folder")
    home = _emptied_home(folder / ".footfall")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _NOTICE).write_text("`footfall demo` made this folder. All of its data is simulated.\n")
    for made in ("logs", "databases"):
        shutil.rmtree(folder / made, ignore_errors=True)
    for name in ("pointcuts.toml", "footfall.toml"):
        without_schema = Path(__file__).with_name(name).read_text(encoding="utf-8").partition("\n")[2]
        (folder / name).write_text(without_schema, encoding="utf-8")
    return home


def _emptied_home(own: Path) -> Path:
    named = os.environ.get("FOOTFALL_HOME")
    # Spans that wait in the named home are somebody's, and stay where they are.
    if named and not Spool(named).size() and _emptied(Path(named).absolute()):
        return Path(named).absolute()
    if not _emptied(own):
        raise UsageError(f"{own} holds data that is not the demo's; name another folder with --folder")
    return own


def _emptied(home: Path) -> bool:
    """Remove what an earlier demo left, unless anything else is there."""
    if not home.exists():
        return True
    with Store(home) as store:
        drain(store)
        if store.query(sql_beside(__file__, "real"), {"demo": SERVICE}).rows:
            return False
        for table in store.tables():
            store.execute(f"TRUNCATE TABLE {table}")
    return True
