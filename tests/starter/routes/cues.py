"""Routes made from tables of facts."""

import re


def true_of(text):
    """Make a route from "answer: cue, cue; ..."; an option is right if one of its cues is asked."""
    cues = {}
    for entry in " ".join(text.split()).split("; "):
        answer, words = entry.split(": ")
        cues[answer] = words.split(", ")

    def route(v, question, option):
        answer = re.sub(r"^(a|an|the) ", "", option)
        return any(re.search(rf"\b{cue}\b", question, re.I) for cue in cues.get(answer, []))

    return route
