"""Statistics on a table of results. They need no workspace."""

import typer

app = typer.Typer()
