"""Time another scanner on one core. `scan_speed.py` runs this with the Python that has it.

python benchmarks/scan_peers.py TOOL ITEMS.jsonl CORPUS.jsonl

Prints the scan's CPU seconds, less those of building the index, and the documents flagged.
Exits with 4 if the tool is not installed.
"""

import contextlib
import json
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path


def texts(corpus):
    with corpus.open("rb") as lines:
        yield from (json.loads(line)["text"] for line in lines)


def overlapy(items):
    from overlapy import OverlapyNgramMatcher, OverlapyTestSet

    def words(text):
        return re.findall(r"\w+", text.lower())

    tests = OverlapyTestSet("items", examples=[words(item["question"]) for item in items])
    matcher = OverlapyNgramMatcher(set(map(tuple, tests.ngrams())))
    return lambda corpus: sum(bool(matcher([words(text)])) for text in texts(corpus))


def janitor(items):
    from lm_eval.decontamination.janitor import Janitor

    tool = Janitor(minimum_slice_length=0)
    for item in items:
        tool.register_contaminant_python(item["question"])
    return lambda corpus: sum(tool.clean_python(text) != [text] for text in texts(corpus))


def decon(items):
    import decon

    def scan(corpus):
        with tempfile.TemporaryDirectory() as name:
            evals, training, report = (Path(name, part) for part in ("evals", "training", "report"))
            evals.mkdir()
            training.mkdir()
            shutil.copy(corpus, training)
            with (evals / "items.jsonl").open("w") as file:
                for n, item in enumerate(items):
                    labels = {"eval_key": "items", "eval_instance_index": n, "split": "test"}
                    print(json.dumps(labels | item | {"doc_id": n + 1}), file=file)
            decon.detect(decon.Config(str(training), str(evals), str(report), worker_threads=1))
            rows = [
                row for file in report.rglob("*.jsonl") for row in file.read_text().splitlines()
            ]
            return len({json.loads(row)["training_line"] for row in rows})

    return scan


def main(tool, items, corpus):
    rows = [json.loads(line) for line in Path(items).read_text().splitlines()]
    with contextlib.redirect_stdout(sys.stderr), tempfile.TemporaryDirectory() as folder:
        try:
            scan = {"overlapy": overlapy, "janitor": janitor, "decon": decon}[tool](rows)
        except ImportError:
            sys.exit(4)
        tiny = Path(folder, "tiny.jsonl")
        tiny.write_text('{"text": "nothing"}\n')
        seconds = []
        for file in (tiny, tiny, Path(corpus)):
            started = time.process_time()
            flagged = scan(file)
            seconds.append(time.process_time() - started)
    print(f"\n{seconds[2] - seconds[1]} {flagged}")


if __name__ == "__main__":
    main(*sys.argv[1:])
