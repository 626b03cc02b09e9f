"""The command that writes the HTML report."""

import typer

app = typer.Typer()
