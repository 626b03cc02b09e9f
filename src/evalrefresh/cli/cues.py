"""The command that looks for cues in multiple-choice options."""

import typer

app = typer.Typer()
