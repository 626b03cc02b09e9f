"""Trying a folder of templates, with no workspace."""

import hashlib
import secrets
from collections.abc import Mapping
from pathlib import Path

from evalrefresh.core.errors import InputError
from evalrefresh.core.names import form_names
from evalrefresh.core.types import Item, Json
from evalrefresh.grading import Sandbox, key_holds
from evalrefresh.templates import FormFiller, Template, load_templates, parse_sources, read_sources

SAMPLE = 20
"""How many variants of each template `check_sources` tries."""


def sources_at(path: Path) -> dict[str, str]:
    if not (sources := read_sources(path)):
        raise InputError(f"{path} holds no templates. They go in files that end in .yaml.")
    return sources


def verify_keys(template: Template, items: list[Item], sandbox: Sandbox) -> None:
    if not all(key_holds(item.problem, sandbox) for item in items):
        raise template.error(
            ("test",),
            "for some values the reference solution fails its tests, or an empty function "
            "passes them",
        )


def check_sources(sources: Mapping[str, str], sandbox: Sandbox) -> Json:
    """Parse every template, and render and verify its original and a sample of its variants."""
    problems, count = [], 0
    for parsed in parse_sources(sources):
        if isinstance(parsed, InputError):
            problems.append(str(parsed))
            continue
        count += 1
        filler = FormFiller(form_names(1), b"check", born=None)
        items = [filler.original(parsed)]
        try:
            while len(items) <= SAMPLE and (more := filler.variants(parsed)):
                items += more
            verify_keys(parsed, items, sandbox)
        except InputError as error:
            problems.append(str(error))
    return {"ok": not problems, "problems": problems, "templates": count}


def check_folder(path: Path) -> Json:
    with Sandbox() as sandbox:
        return check_sources(sources_at(path), sandbox)


def generate_items(path: Path, forms: int, *, seed: str | None, with_original: bool) -> list[Item]:
    """Parallel forms from the templates at `path`. Without a seed, each call gives new ones."""
    secret = secrets.token_bytes(32) if seed is None else hashlib.sha256(seed.encode()).digest()
    filler = FormFiller(form_names(forms), secret, born=None)
    templates = load_templates(sources_at(path))
    originals = [filler.original(template) for template in templates]
    filler.keep(originals)
    items = []
    with Sandbox() as sandbox:
        for template, original in zip(templates, originals, strict=True):
            made = [original] if with_original else []
            made += filler.variants(template) or filler.static(template)
            verify_keys(template, made, sandbox)
            items += made
    return items
