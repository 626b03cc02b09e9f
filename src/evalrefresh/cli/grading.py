"""The command that grades replies."""

import typer

app = typer.Typer()
