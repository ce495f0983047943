"""What a turn costs with an instant model, over one thread of 1,000 turns.

python -m evals.benchmarks.turns

The model is a scripted server in another process, so the figures are memarch's own CPU time, background
indexing included. One message in ten states a fact, and the rest are questions.
"""

import argparse
import multiprocessing
import statistics
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from evals.benchmarks.limits import report
from evals.gate.data import labelled_statements, profiles
from memarch import Memarch
from tests.support.model_server import ModelServer, Say

REPLY = "Here is a short answer, of about the length that a person would want in a quick exchange."
# A single turn's cost varies with whether it compacts or stores a fact, so each figure is a mean over this many.
SPAN = 100


def serve(addresses: multiprocessing.Queue) -> None:
    server = ModelServer()
    server.otherwise = lambda request: server.requests.clear() or Say(REPLY)
    addresses.put(server.url)
    server.closing.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1_000)
    turns = parser.parse_args().turns
    addresses = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=[addresses], daemon=True).start()
    facts = cycle(fact for profile in profiles() for fact in profile)
    questions = cycle(text for label, text in labelled_statements() if label in ("question", "request"))
    costs, largest_prompt = [], 0
    with tempfile.TemporaryDirectory() as home, Memarch(home, model="instant", base_url=addresses.get()) as memarch:
        for n in range(turns):
            message, started = next(questions if n % 10 else facts), time.process_time()
            usage = memarch.chat(message, thread="long").usage
            costs.append(1000 * (time.process_time() - started))
            largest_prompt = max(largest_prompt, usage.context_tokens)
        megabytes = sum(file.stat().st_size for file in Path(home).glob("checkpoints.db*")) / 1e6
    early, late = statistics.fmean(costs[100 - SPAN // 2 : 100 + SPAN // 2]), statistics.fmean(costs[-SPAN:])
    rows = [
        ("CPU ms a turn, around turn 100", early, 100),
        (f"CPU ms a turn, up to turn {turns}", late, 100),
        ("their ratio", late / early, 1.3),
        ("tokens in the largest prompt", largest_prompt, usage.context_window * 3 // 4),
        ("MB of checkpoints", megabytes, 20),
    ]
    return report(rows)


if __name__ == "__main__":
    sys.exit(main())
