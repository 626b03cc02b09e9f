"""The command that runs the servers."""

import typer

app = typer.Typer()
