import re
import shutil
from pathlib import Path

from tests.collector.ship.hosts import machine, shop
from tests.project import FOOTFALL, REPOSITORY

COUNTS = "SELECT count(), uniqExact(user) FROM events WHERE customer = 'acme'"


def test_after_the_manuals_backup_and_restore_one_person_is_still_one_user(tmp_path):
    manual = (REPOSITORY / "docs/store.md").read_text().partition("## Backup and restore")[2]
    backup, restore = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[:2]
    host = machine(tmp_path)
    del host.env["FOOTFALL_KEY"], host.env["FOOTFALL_HOME"]
    host.env["PATH"] = f"{Path(FOOTFALL).parent}:{host.env['PATH']}"

    shop(host, 10)
    assert host.sql(COUNTS) == [(10, 1)]
    host.call("sh", "-ec", backup, check=True)
    shutil.rmtree(host.home)
    assert "checkout" in host.call("sh", "-ec", restore, check=True).stdout

    restored = tmp_path / "restored"
    assert [(restored / name).stat().st_mode & 0o777 for name in ("key", "store")] == [0o600, 0o700]
    host.env["FOOTFALL_HOME"] = str(restored)
    shop(host, 4)
    assert host.sql(COUNTS) == [(14, 1)]
