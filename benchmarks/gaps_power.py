"""How often contamination is found, and how often a clean model is accused, by simulation.

    python benchmarks/gaps_power.py [TRIALS]

200 templates with an original and 5 variants. The first model is the suspect. Each row is run
twice: with 30% of the originals memorised by the suspect, and with none.
"""

import sys

import numpy as np
from scipy.special import expit

from evalrefresh.stats import exposure_gaps, gradient, leakage_gaps, subset_effect

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
TEMPLATES, MEMORISED = 200, 0.3
ALIKE = (0, -0.5, 0, 0.5)
rng = np.random.default_rng(0)


def chances(abilities=ALIKE, noise=0.0, logits=0.0, points=0.0, trivial=0.0, spread=1.2):
    """The last three ways of making the originals, in column 0, easier for every model."""
    items = rng.normal(0, spread, (TEMPLATES, 1)) + rng.normal(0, noise, (TEMPLATES, 6))
    items[:, 0] += logits
    found = expit(np.array(abilities)[:, None, None] + items)
    found[:, :, 0] += points
    found[:, rng.random(TEMPLATES) < trivial, 0] = 1
    return found


def answers(chances, contaminated=()):
    right = (rng.random(chances.shape) < chances).astype(float)
    for model in contaminated:
        right[model, rng.permutation(TEMPLATES) < MEMORISED * TEMPLATES, 0] = 1
    return right


def leakage(right, references):
    return leakage_gaps(right[:, :, 0], right[:, :, 1:], references=references)


def exposure(right, references):
    exposed = np.zeros(right.shape, dtype=bool)
    exposed[0, :, 0] = True
    return exposure_gaps(right, exposed)


def subset(right, references):
    scores = np.hstack([right[:, :, 0], right[:, :, 1]])
    found = subset_effect(scores, np.arange(2 * TEMPLATES) < TEMPLATES, references=references)
    return [one.effect for one in found]


def show(name, analysis=leakage, references=None, also=(), **setup):
    found = accused = covered = 0
    for _ in range(TRIALS):
        found += analysis(answers(chances(**setup), (0, *also)), references)[0].flagged
        clean = analysis(answers(chances(**setup), also), references)
        accused += any(gap.flagged for model, gap in enumerate(clean) if model not in also)
        covered += clean[0].low is None or clean[0].low <= 0 <= clean[0].high
    shares = (f"{count / TRIALS:.1%}" for count in (found, accused, covered))
    print(f"| {name} | {' | '.join(shares)} |", flush=True)


def slopes():
    covered = alarms = 0
    for _ in range(TRIALS):
        level = 0.3 + 0.6 * expit(rng.normal(0, 1.5, (TEMPLATES, 1)))
        # Only easy templates have been reframed, which would reverse a naive slope.
        missing = np.where((level < 0.65) & (np.arange(4) == 3), np.nan, 0)
        fallen, flat = (answers(level - fall * np.arange(4)) + missing for fall in (0.05, 0))
        slope = gradient(fallen, np.arange(4))[0].slope
        covered += slope.low <= -0.05 <= slope.high
        alarms += gradient(flat, np.arange(4))[0].p <= 0.05
    print(f"Gradient: intervals cover {covered / TRIALS:.1%}, false alarms {alarms / TRIALS:.1%}")


if __name__ == "__main__":
    print("| setting | found | any clean model accused | interval holds 0 |\n|---|---|---|---|")
    show("4 models near 50%")
    show("The 3 others named as references", references=[1, 2, 3])
    show("One named reference", references=[1], abilities=(0, 0))
    show("10 models", abilities=(0, *np.linspace(-1, 1, 9)))
    show("Item noise of 1 logit", noise=1)
    show("Templates all alike", spread=0)
    show("A second of 5 models is contaminated", abilities=(*ALIKE, 0), also=(4,))
    show("A suspect at 70%", abilities=(1.1, *ALIKE[1:]))
    show("Originals easier by 0.7 logits", logits=0.7)
    show("The same, weak suspect, strong others", logits=0.7, abilities=(-1.5, 1.5, 2, 2))
    show("The same, others near floor and ceiling", logits=0.7, abilities=(0, -3, -5, 3))
    show("Originals 15 points easier, strong suspect", points=0.15, abilities=(1, -1, -1, -1.5))
    show("30% of originals trivial, weak suspect", trivial=0.3, abilities=(-1.5, 1, 1, 1.5))
    show("Originals harder by 1 logit, weak suspect", logits=-1, abilities=(-2, 0, 0, 0.5))
    show("All models near 93%", abilities=(3.2,) * 4)
    show("Exposure gap", exposure)
    show("Exposure gap, seen items easier", exposure, logits=0.7, abilities=(0, -2, 1.5, 2))
    show("Subset, 200 of 400 items", subset)
    show("Subset, easier, weak suspect", subset, logits=0.7, abilities=(-1.5, 1.5, 2, 2))
    slopes()
