"""The workspace's templates: public suites in the clear, and private ones sealed."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path

from evalrefresh.core.errors import InputError
from evalrefresh.steps.authoring import check_sources, sources_at
from evalrefresh.steps.workspace import Workspace
from evalrefresh.templates import Template, load_templates, read_sources
from evalrefresh.vault.ledger import FOLDER, Event
from evalrefresh.vault.sealed import RELEASES, SEALED

EVALSETS = "evalsets"
_OURS = (FOLDER, RELEASES, SEALED)


def _public(workspace: Workspace) -> list[str]:
    folders = sorted((workspace.root / EVALSETS).glob("[!.]*"))
    return [f.name for f in folders if f.is_dir() and f"{EVALSETS}/{f.name}" not in _OURS]


def _private(workspace: Workspace) -> dict[str, Event]:
    return {event.data["suite"]: event for event in workspace.ledger.of_type("suite")}


def _labelled(suite: str, files: Mapping[str, str]) -> dict[str, str]:
    return {f"{suite}/{name}": text for name, text in files.items()}


def read_suites(workspace: Workspace, *, without: str | None = None) -> dict[str, str]:
    """The template files of the suites in use."""
    public, private = _public(workspace), _private(workspace)
    if stray := sorted((workspace.root / EVALSETS).glob("*.y*ml")):
        raise InputError(f"{EVALSETS}/{stray[0].name} is in no suite. Move it into a folder there.")
    sources: dict[str, str] = {}
    for name in workspace.params.suites or sorted({*public, *private}):
        if name == without:
            continue
        if name in public and name in private:
            raise InputError(f"{EVALSETS}/{name} has the name of a private suite. Move the folder.")
        if name in private:
            sources |= _labelled(name, workspace.unseal(private[name].files["templates"])["files"])
        elif name in public:
            sources |= read_sources(workspace.root / EVALSETS / name, name=f"{EVALSETS}/{name}")
        else:
            known = ", ".join(sorted({*public, *private})) or "none"
            raise InputError(f'params.yaml: there is no suite "{name}". The suites are: {known}.')
    return sources


def templates_in(sources: Mapping[str, str]) -> dict[str, Template]:
    """By id. A refresh asks twice, before Prefect starts and in the flow, but parses once."""
    return _parsed(tuple(sources.items()))


@functools.lru_cache(maxsize=1)
def _parsed(sources: tuple[tuple[str, str], ...]) -> dict[str, Template]:
    return {template.id: template for template in load_templates(dict(sources))}


def add_suite(workspace: Workspace, folder: Path, name: str) -> Event:
    """Seal the templates in `folder` as the private suite `name`, replacing any earlier version."""
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise InputError("A suite's name holds up to 64 letters, digits, hyphens and underscores.")
    if name in _public(workspace) or f"{EVALSETS}/{name}" in _OURS:
        raise InputError(f"{EVALSETS}/{name} is a public suite, or ours. Choose another name.")
    sources = sources_at(folder)
    with workspace.sandbox() as sandbox:
        findings = check_sources(sources, sandbox)
    if not findings["ok"]:
        raise InputError(findings["problems"][0])
    base = folder if folder.is_dir() else folder.parent
    files = {Path(path).relative_to(base).as_posix(): text for path, text in sources.items()}
    templates_in(read_suites(workspace, without=name) | _labelled(name, files))  # Ids must differ.
    event = _private(workspace).get(name)
    if not event or workspace.unseal(event.files["templates"])["files"] != files:
        [file] = workspace.seal({workspace.next_path("suite"): {"files": files}})
        data = {"suite": name, "templates": findings["templates"], "files": {"templates": file}}
        event = workspace.record("suite", data)
    workspace.settle()
    return event
