"""The command that turns a user's file into templates."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from evalrefresh.cli.output import AsJson, Result, conclude, counted, some, table
from evalrefresh.core.errors import InputError
from evalrefresh.importing.layout import Kind, Layout, Mark, Spelling

_MAX_WORKERS = 8
_PROBLEMS_SHOWN = 50

Name = str | None


def _column(what: str, *names: str) -> Any:
    return Option(*names, metavar="COLUMN", help=f"The column of {what}.")


def import_file(
    file: Annotated[
        str, Argument(metavar="FILE", help="A file, a `datasets` folder, or hf:owner/name.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write templates to.")],
    append: Annotated[bool, Option("--append", help="Add to the templates in DIR.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier import.")] = False,
    own_id: Annotated[Name, _column("ids", "--id")] = None,
    question: Annotated[Name, _column("questions")] = None,
    context: Annotated[Name, _column("passages that go before the questions")] = None,
    answer: Annotated[Name, _column("answers, keys or reference solutions")] = None,
    choices: Annotated[Name, _column("option lists, or several columns as A,B,C,D")] = None,
    wrong: Annotated[Name, _column("wrong options beside the answer, or several columns")] = None,
    accept: Annotated[Name, _column("other accepted answers")] = None,
    solution: Annotated[Name, _column("worked solutions")] = None,
    skill: Annotated[Name, _column("skills")] = None,
    test: Annotated[Name, _column("code items' tests")] = None,
    entry_point: Annotated[Name, _column("code items' function names")] = None,
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is an item. Columns go by number, from 1.")
    ] = False,
    kind: Annotated[Kind | None, Option(help="The kind of every item.")] = None,
    key: Annotated[Spelling | None, Option(help="How keys name the right option.")] = None,
    decimal: Annotated[Mark | None, Option(help="The decimal mark in answers.")] = None,
    prefix: Annotated[Name, Option(metavar="NAME", help="Start every id with this.")] = None,
    part: Annotated[
        Name, Option("--sheet", "--split", metavar="NAME", help="The sheet or split to read.")
    ] = None,
    config: Annotated[Name, Option(metavar="NAME", help="The dataset's configuration.")] = None,
    delimiter: Annotated[Name, Option(metavar="CHAR", help="What separates cells.")] = None,
    encoding: Annotated[Name, Option(metavar="NAME", help="If the text is not UTF-8.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn a file of items into templates. Needs no workspace.

    Reads CSV, TSV, XLSX, JSON, JSONL, Parquet and `datasets`. The usual shapes need no flags.
    """
    named = {
        "id": own_id,
        "question": question,
        "context": context,
        "answer": answer,
        "choices": choices,
        "wrong": wrong,
        "accept": accept,
        "solution": solution,
        "skill": skill,
        "test": test,
        "entry_point": entry_point,
    }
    layout = Layout(
        {role: name for role, name in named.items() if name is not None},
        header=not no_header,
        kind=kind,
        key=key,
        decimal=decimal,
        prefix=prefix,
        part=part,
        config=config,
        delimiter=delimiter,
        encoding=encoding or Layout.encoding,
    )

    def work() -> Result:
        from evalrefresh.steps.importing import import_items

        if append and overwrite:
            raise InputError("Pass --append or --overwrite, not both.")
        return import_items(
            file,
            out,
            layout,
            existing="append" if append else "overwrite" if overwrite else "refuse",
            workers=min(os.cpu_count() or 1, _MAX_WORKERS),
        )

    conclude(work, as_json, lambda result: _summary(result, out))


def _summary(result: Result, out: Path) -> str:
    read = "; ".join(f"{role}: {', '.join(names)}" for role, names in result["columns"].items())
    unused = result["unused_columns"]
    rows = [
        *([f"{r['count']:>6}", r["buys"], r["name"]] for r in result["routes"]),
        *([f"{count:>6}", "static", why] for why, count in result["static_reasons"].items()),
    ]
    lines = [
        f"Imported {counted(result['items'], 'item')} into {out}: {result['templated']} with "
        f"variants, {result['static']} static.",
        f"Columns read: {read}." + (f" Not read: {some(unused, 12)}." if unused else ""),
        table(rows),
    ]
    if problems := result["problems"]:
        lines += [f"Left out {counted(len(problems), 'row')}:"]
        lines += [f"  {problem}" for problem in problems[:_PROBLEMS_SHOWN]]
        if len(problems) > _PROBLEMS_SHOWN:
            lines += [f"  And {len(problems) - _PROBLEMS_SHOWN} more, which --json lists."]
    lines += [f"Warning: {warning}" for warning in result["warnings"]]
    return "\n".join([*lines, f"Next: evalrefresh check {out}"])
