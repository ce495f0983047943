"""The time and memory that importing a ChatGPT export takes, at two sizes.

    python -m evals.benchmarks.imports [--megabytes 500]

The export is one JSON array on one line. Its conversations have 20 messages, made of the gate's training sentences:
a short question and a long reply in turn. Embedding is left to the background, as with `--no-wait`.
The baseline parses the smaller export whole and puts its texts in a plain FTS5 table.
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from uuid import UUID

from evals.benchmarks.limits import report
from evals.gate.data import training_cases

MESSAGES = 20


def write_export(file: Path, megabytes: int) -> int:
    """Returns how many messages it holds."""
    chance, count = random.Random(0), 0
    sentences = sorted({one["text"] for case in training_cases() for one in case["prior"]})
    with file.open("w") as stream:
        while stream.tell() < megabytes * 1e6:
            keys, mapping = [str(UUID(int=chance.getrandbits(128))) for _ in range(MESSAGES)], {}
            for n, key in enumerate(keys):
                role, length = ("assistant", 30) if n % 2 else ("user", 3)
                content = {"content_type": "text", "parts": [". ".join(chance.sample(sentences, length))]}
                message = {"id": key, "author": {"role": role}, "create_time": 1.7e9 + count + n, "content": content}
                mapping[key] = {"id": key, "parent": keys[n - 1] if n else None, "message": message}
            stream.write(
                ("," if count else "[") + json.dumps({"id": keys[0], "mapping": mapping, "current_node": keys[-1]})
            )
            count += MESSAGES
        stream.write("]")
    return count


def measure(megabytes: int) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "conversations.json")
        count, started = write_export(file, megabytes), time.perf_counter()
        command = [sys.executable, "-m", "memarch", "--home", f"{scratch}/home", "import", file, "--no-wait", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert json.load(process.stdout)["imported"] == count
            usage = os.wait4(process.pid, 0)[2]
        return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def baseline(megabytes: int) -> float:
    with tempfile.TemporaryDirectory() as scratch, closing(sqlite3.connect(Path(scratch, "plain.db"))) as database:
        write_export(file := Path(scratch, "conversations.json"), megabytes)
        started = time.perf_counter()
        nodes = (node for chat in json.loads(file.read_bytes()) for node in chat["mapping"].values())
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter')")
        database.executemany("INSERT INTO texts VALUES (?)", (node["message"]["content"]["parts"] for node in nodes))
        database.commit()
        return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    size = parser.parse_args().megabytes
    (small, _), (large, peak) = measure(size // 5), measure(size)
    return report(
        [
            (f"seconds for {size // 5} MB", small, None),
            ("the same into a plain FTS5 table", baseline(size // 5), None),
            (f"seconds for {size} MB", large, None),
            ("time for each MB, large against small", large / small / 5, 1.3),
            (f"peak MB of memory at {size} MB", peak, 500),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
