"""Four processes save, recall, import and forget in one home, and are killed at random. Nothing may be lost.

    python -m evals.stress [--kills 100] [--seed 0] [--json]

The seed fixes each worker's texts and order of work, and how far into its work each kill falls. How the processes
interleave is left to the system. A run with faults exits with 1 and keeps its folder.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from evals.stress.checks import faults_in
from evals.stress.killing import Killer
from evals.stress.worker import SHARES, Folders, fill

# Chroma's default flush comes at 1,000 records, and the damage that sharing does shows only past it.
FIRST_MESSAGES = 1_200
FAULTS_SHOWN = 20


def stress(folders: Folders, kills: int, seed: int) -> dict[str, Any]:
    fill(folders, FIRST_MESSAGES, f"{seed} fill")
    killer = Killer(folders, seed)
    killer.run(kills)
    journal = folders.journal().read()
    return {
        "kills": killer.killed_in.total(),
        "kills by the work under way": dict(killer.killed_in.most_common()),
        "kills inside Chroma": journal.counts["kills inside Chroma"],
        "most vectors in Chroma at a kill": max(killer.index_sizes, default=0),
        "calls acknowledged": {kind: journal.counts[kind] for kind in SHARES},
        "facts checked": len(journal.kept_facts()),
        "messages checked": len(journal.messages),
        "forgotten facts checked": len(journal.forgotten),
        "killed forgets checked": len(journal.doomed - journal.forgotten),
        "faults": [*journal.faults, *faults_in(folders.home, journal)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m evals.stress", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    asked = parser.parse_args()
    if asked.kills < 1:
        parser.error("--kills must be at least 1")
    for name in [name for name in os.environ if name.upper().startswith("MEMARCH_")]:
        del os.environ[name]  # They could point the run at the user's own database.
    folders = Folders(Path(tempfile.mkdtemp(prefix="memarch-stress-")))
    result = stress(folders, asked.kills, asked.seed)
    faults = result["faults"]
    lines = [f"{name}: {value}" for name, value in (result | {"faults": len(faults)}).items()]
    print(json.dumps(result, indent=2) if asked.json else "\n".join(lines + faults[:FAULTS_SHOWN]))
    if faults:
        sys.exit(f"The home and the journal are kept in {folders.root}.")
    shutil.rmtree(folders.root)


if __name__ == "__main__":
    main()
