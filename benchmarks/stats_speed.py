"""Time and memory of each analysis on a million rows, from the command's start to its JSON.

python benchmarks/stats_speed.py [CASES TO SKIP]
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROWS = 1_000_000
# Models, then templates or releases, then forms or items.
CASES = [
    ("equivalence", (4, 50_000, 5), "csv", ""),
    ("equivalence", (2000, 100, 5), "parquet", ""),
    ("equivalence", (2, 50, 10_000), "csv", ""),
    ("equivalence", (10, 5000, 20), "csv", "slots"),
    ("equivalence", (2, 100_000, 5), "csv", "slots"),
    ("leakage", (4, 50_000, 5), "csv", "extras"),
    ("leakage", (10_000, 20, 5), "csv", "extras"),
    ("leakage", (100, 1000, 10), "jsonl", ""),
    ("leakage", (100, 1000, 10), "json", ""),
    ("link", (5, 4, 50_000), "csv", ""),
    ("link", (5000, 4, 50), "csv", ""),
    ("link", (5, 1000, 200), "csv", ""),
    ("degradation", (4, 50_000, 5), "csv", ""),
    ("degradation", (10_000, 20, 5), "csv", ""),
]


def write(path, command, shape, more):
    """A twentieth of the cells are missing, and a twentieth of the templates have a hard form."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    wider = (*shape[:1], round(shape[1] * 1.05), shape[2])
    model, middle, last = np.unravel_index(np.sort(rng.permutation(np.prod(wider))[:ROWS]), wider)
    item = last + middle * (shape[2] // 4 if command == "link" else shape[2])
    ease = rng.normal(size=item.max() + 1)[item if command == "link" else middle]
    if command == "equivalence":
        ease -= 4 * (middle % 20 == 0) * (last == 1)
    right = rng.logistic(size=ROWS) < rng.normal(size=shape[0])[model] + ease

    def named(pattern, codes):
        return pd.Categorical.from_codes(codes, [pattern.format(n) for n in range(codes.max() + 1)])

    table = {"model": named("model-{}", model), "correct": right.astype(int)}
    if command in ("link", "degradation"):
        table["item"] = named("item-{}", item)
    if command == "link":
        table["release"] = named("r{:04}", middle)
    else:
        table["template"] = named("template-{}", middle)
        table["form"] = named("f{}", last).rename_categories({"f0": "original"})
    if more == "slots":
        table |= {f"slot:{name}": rng.integers(4, size=item.max() + 1)[item] for name in "abc"}
    if more == "extras":
        table |= {"distance": last % 4, "exposed": (model % 2 == 0) & (last == 1)}
    frame = pd.DataFrame(table)
    if "json" in path.suffix:
        frame.to_json(path, orient="records", lines=path.suffix == ".jsonl")
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)
    matches = (f'{{"item": "item-{n}", "method": "exact"}}\n' for n in range(0, item.max(), 3))
    path.with_name("scan.jsonl").write_text("".join(matches))


def main():
    print("| command | shape | format | seconds | CPU seconds | MB |\n" + "|---" * 6 + "|")
    for command, shape, suffix, more in CASES[int(sys.argv[1]) if sys.argv[1:] else 0 :]:
        # Written elsewhere, since a child's peak memory starts from that of its parent.
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
            path = Path(folder, f"results.{suffix}")
            writer.submit(write, path, command, shape, more).result()
            line = [sys.executable, "-m", "evalrefresh", command, path, "--json"]
            line += ["--matches", path.with_name("scan.jsonl")] * (command == "degradation")
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
            seconds = time.perf_counter() - start
        if status:
            sys.exit(f"{command} failed.")
        print(
            f"| {command} {more} | {' by '.join(f'{n:,}' for n in shape)} | {suffix} "
            f"| {seconds:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss >> 10} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
