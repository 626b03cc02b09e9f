"""The command that scans corpora."""

import typer

app = typer.Typer()
