"""The command that checks the set-up."""

import typer

app = typer.Typer()
