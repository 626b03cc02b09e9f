"""False alarms of the membership test: models that we did not train, each against each other.

python benchmarks/membership.py DATA

Reads gsm8k/test.jsonl, mmlu/*.csv and humaneval/HumanEval.jsonl.gz in DATA. The test's margins were
chosen on the starter suite and on the first rows of these sets, so this takes their last rows.
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
from itertools import permutations
from pathlib import Path

from evalrefresh.core.model_params import LocalParams
from evalrefresh.models import open_model
from evalrefresh.probes import Passage, membership, membership_texts
from evalrefresh.templates import FormFiller, load_templates, read_sources

STARTER = Path(__file__).parents[1] / "evalsets" / "starter"
MODELS = (
    "HuggingFaceTB/SmolLM2-135M",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "distilbert/distilgpt2",
)
SETS = {
    "gsm8k/test.jsonl": 75,
    "mmlu/clinical_knowledge_test.csv": 40,
    "mmlu/elementary_mathematics_test.csv": 40,
    "humaneval/HumanEval.jsonl.gz": 20,
}
"""How many lines of each are read."""
TEMPLATES = 60


def passages_of(folder: Path) -> list[Passage]:
    templates = load_templates(read_sources(folder))
    filler = FormFiller("AB", b"membership", born=None)
    variants = [item for template in templates for item in filler.variants(template) or []]
    return membership_texts(list(map(filler.original, templates)), variants, most=TEMPLATES)


def imported(source: Path, lines: int) -> list[Passage]:
    content = (
        gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
    )
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch, source.name.removesuffix(".gz")), Path(scratch, "templates")
        file.write_bytes(b"\n".join(content.splitlines()[-lines:]))
        command = [sys.executable, "-m", "evalrefresh", "import", file, "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        return passages_of(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    sets = {"starter": passages_of(STARTER)}
    sets |= {name: imported(data / name, lines) for name, lines in SETS.items()}
    models = [open_model(name, LocalParams(backend="local", model=name), Path()) for name in MODELS]
    print("| set | templates | highest raw AUC | highest AUC | flagged |\n|---|---|---|---|---|")
    for name, passages in sets.items():
        read = [model.likelihoods([passage.text for passage in passages]) for model in models]
        pairs = [membership(passages, own, [other]) for own, other in permutations(read, 2)]
        results = [result for pair in pairs for result in pair.values()]
        flagged = sum(any(result.flagged for result in pair.values()) for pair in pairs)
        print(
            f"| {name} | {results[0].templates} | {max(r.raw_auc for r in results):.2f} "
            f"| {max(r.auc for r in results):.2f} | {flagged} of {len(pairs)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
