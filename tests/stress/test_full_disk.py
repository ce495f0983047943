"""The home is a small file system of its own, which a file of ballast fills."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from evals.stress.checks import faults_in
from evals.stress.worker import Folders, Worker, fill
from memarch import Memarch, StorageError
from memarch.stores.backup import write_backup
from memarch.stores.home import Home

DISK_BYTES = 30_000_000
FREE_BYTES = (0, 40_000, 150_000, 600_000, 2_000_000)
WORK = ("save", "import", "recall", "forget")


def work_while_it_fills(folders):
    """Prints each refusal, and each fault that the stress run's checker finds once there is room again."""
    fill(folders, 350, "fill")
    ballast, journal, chance, refusals = folders.home / "ballast", folders.journal(), Random(0), []

    def attempt(kind, action, *arguments):
        try:
            action(*arguments)
        except StorageError as error:
            refusals.append([kind, str(error)])

    for free in FREE_BYTES:
        with Memarch(folders.home) as memarch:
            worker = Worker(memarch, folders, journal, 0, chance)
            for kind in ("save", "save", "import"):
                worker.do(kind)
            ballast.write_bytes(bytes(shutil.disk_usage(folders.home).free - free))
            for kind in WORK:
                attempt(kind, worker.do, kind)
            attempt("chat", memarch.chat, "Hello")
            attempt("backup", write_backup, Home(folders.home), folders.home / "backup.zip")
            if not free:  # Without a new start.
                ballast.unlink()
                for kind in WORK:
                    worker.do(kind)
                ballast.write_bytes(bytes(shutil.disk_usage(folders.home).free))
        attempt("start", lambda: Memarch(folders.home).close())
        ballast.unlink()
        (folders.home / "backup.zip").unlink(missing_ok=True)
    journal.read()
    json.dump({"refusals": refusals, "faults": [*journal.faults, *faults_in(folders.home, journal)]}, sys.stdout)


@pytest.mark.integration
@pytest.mark.usefixtures("bubblewrap")
def test_a_full_disk_is_named_costs_nothing_acknowledged_and_work_goes_on_once_there_is_room(tmp_path, home):
    home.mkdir()
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(DISK_BYTES), "--tmpfs", home]
    done = subprocess.run(
        [*small_disk, sys.executable, "-m", "tests.stress.test_full_disk", tmp_path],
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    result = json.loads(done.stdout)
    assert result["faults"] == []
    refused = {kind for kind, _ in result["refusals"]}
    assert refused >= {"save", "import", "forget", "backup"}
    assert "recall" not in refused
    assert [said for _, said in result["refusals"] if "full" not in said and "No space" not in said] == []


if __name__ == "__main__":
    work_while_it_fills(Folders(Path(sys.argv[1])))
