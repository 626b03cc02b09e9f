"""Rows and seconds of covering arrays beside allpairspy, and seconds under tight constraints.

python benchmarks/covering.py [--seeds 3] [--only arrays|tight]

Each figure is for one run of the command as a user types it, start-up included. The rows of PICT
and of the best tool listed are those published at pairwise.org.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import yaml
from allpairspy import AllPairs

COMMAND = str(Path(sys.executable).with_name("evalrefresh"))
TARGET_SECONDS = 10

# The number of slots of each size, then the rows of PICT and of the best tool.
ARRAYS = [
    ({3: 4}, 9, 9),
    ({3: 13}, 18, 15),
    ({4: 15, 3: 17, 2: 29}, 37, 29),
    ({4: 1, 3: 39, 2: 35}, 27, 21),
    ({2: 100}, 15, 10),
    ({10: 20}, 210, 180),
]
# Each slot runs from 1 to the limit. Where no original is given, no row is valid.
TIGHT = [
    (10**5, ["a + b == c"], {"a": 1, "b": 1, "c": 2}),
    (10**12, ["a + b == c"], {"a": 1, "b": 1, "c": 2}),
    (10**9, ["a * b == 720720"], {"a": 1, "b": 720720}),
    (10**6, ["a % 997 == 0", "b % 991 == 0", "c % 983 == 0"], {"a": 997, "b": 991, "c": 983}),
    (1000, ["a**2 + b**2 == c**2"], {"a": 3, "b": 4, "c": 5}),
    (10**6, ["(31 * a * a + 17 * b * b) % 100003 == 48"], {"a": 1, "b": 1}),
    (
        100,
        ["(a * b * c + 7 * d * e * f + 991 * a * d) % 100003 == 999"],
        dict.fromkeys("abcdef", 1),
    ),
    (10**12, ["a + b < 2"], dict.fromkeys("ab")),
    (10**9, ["a > b", "c % 2 == 0", "b > c", "c > a"], dict.fromkeys("abc")),
    (10**12, ["a % 4 == 1", "b > a", "a % 2 == 0"], dict.fromkeys("ab")),
]


def generate(
    slots: dict, require: list[str], *options: str
) -> tuple[list[dict], float, float, str]:
    """The items' values, seconds on the clock and of CPU, and what the command complained of."""
    text = " ".join(f"{{{{ {name} }}}}" for name in slots)
    spec = {"id": "t", "kind": "number", "text": text, "slots": slots, "answer": "1"}
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "t.yaml"), Path(folder, "items.jsonl")
        source.write_text(yaml.safe_dump(spec | {"require": require}, sort_keys=False))
        command = [COMMAND, "generate", source.name, "--out", out.name, *options]
        started, spent = time.perf_counter(), cpu_of_children()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        seconds, cpu = time.perf_counter() - started, cpu_of_children() - spent
        lines = out.read_text().splitlines() if done.returncode == 0 else []
    return [json.loads(line)["values"] for line in lines], seconds, cpu, done.stderr


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def missing_pairs(rows: list, sizes: list[int]) -> int:
    held = {pair for row in rows for pair in combinations(enumerate(row), 2)}
    return sum(map(math.prod, combinations(sizes, 2))) - len(held)


def arrays(seeds: int) -> bool:
    print("| slots | rows | seconds | CPU seconds | PICT | best tool | allpairspy | its seconds |")
    print("|---" * 8 + "|")
    met = True
    for counts, pict, best in ARRAYS:
        sizes = [size for size, count in counts.items() for _ in range(count)]
        slots = {f"s{n}": list(range(size)) for n, size in enumerate(sizes)}
        runs = [generate(slots, [], "--cover", "2", "--seed", str(seed)) for seed in range(seeds)]
        for items, _, _, complaint in runs:
            if missing_pairs([[item[name] for name in slots] for item in items], sizes):
                sys.exit(f"Pairs are missing for {counts}. {complaint}")
        rows = max(len(run[0]) for run in runs)
        seconds, cpu = (max(run[at] for run in runs) for at in (1, 2))
        started = time.perf_counter()
        theirs = list(AllPairs(list(slots.values())))
        their_seconds, gaps = time.perf_counter() - started, missing_pairs(theirs, sizes)
        name = " ".join(f"{size}^{count}" for size, count in counts.items())
        print(
            f"| {name} | {rows} | {seconds:.1f} | {cpu:.1f} | {pict} | {best} | {len(theirs)}"
            f"{f' ({gaps} pairs missing)' if gaps else ''} | {their_seconds:.1f} |",
            flush=True,
        )
        met &= rows <= pict and seconds <= TARGET_SECONDS
    return met


def tight(seeds: int) -> bool:
    print("| constraints | slots up to | result | seconds | CPU seconds |\n" + "|---" * 5 + "|")
    met = True
    for limit, require, original in TIGHT:
        slots = {n: {"from": 1, "to": limit, "original": at or 1} for n, at in original.items()}
        possible = all(original.values())
        for forms in (5, 100) if possible else (5,):
            options = [("--forms", str(forms), "--seed", str(seed)) for seed in range(seeds)]
            runs = [generate(slots, require, *each) for each in options]
            seconds, cpu = (max(run[at] for run in runs) for at in (1, 2))
            distinct = min(len({tuple(item.values()) for item in run[0]}) for run in runs)
            complaint = " ".join(runs[0][3].split())
            refusal = "none found" if "not proved" in complaint else "proved impossible"
            result = f"{distinct} variants" if possible else refusal
            print(
                f"| {', '.join(require)} | {limit:,} | {result} | {seconds:.1f} | {cpu:.1f} |",
                flush=True,
            )
            right = distinct == forms if possible else f'"{require[-1]}"' in complaint
            met &= right and seconds <= TARGET_SECONDS
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="the worst of so many runs is shown")
    parser.add_argument("--only", choices=["arrays", "tight"])
    given = parser.parse_args()
    parts = [part for part in (arrays, tight) if given.only in (None, part.__name__)]
    results = [part(given.seeds) for part in parts]
    sys.exit(0 if all(results) else "A target was missed.")
