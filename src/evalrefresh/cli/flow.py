"""Running the workspace's own copy of the flow."""

import os
import runpy
import signal
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evalrefresh.cli.output import Result
from evalrefresh.core.errors import InputError, Overtaken, TransientError
from evalrefresh.core.progress import say
from evalrefresh.steps import run
from evalrefresh.steps.setup import FLOW
from evalrefresh.steps.workspace import find_root
from evalrefresh.vault.keys import home


def _configure_prefect() -> None:
    defaults = {
        # A database of our own, which no other project's Prefect version migrates under us,
        # while a server that the user's profile names is still the one that is used.
        "PREFECT_HOME": str(home() / "prefect"),
        "PREFECT_PROFILES_PATH": str(Path.home() / ".prefect" / "profiles.toml"),
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
        # The server still gets the logs. The terminal gets our summary, or our one message.
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    }
    if "PREFECT_HOME" in os.environ:
        del defaults["PREFECT_PROFILES_PATH"]
    for name, value in defaults.items():
        os.environ.setdefault(name, value)


def run_refresh(quarter: str | None, *, dry_run: bool = False, redraw: bool = False) -> Result:
    root = find_root()
    with run.open_refresh(root, quarter, redraw=redraw) as opened:
        if dry_run:
            return run.dry_run(opened)
        run.preflight(opened)
    del opened  # It holds the last release, which the flow opens for itself.
    try:
        return run_flow(root, quarter, redraw=redraw)
    except Overtaken:
        say("Another clone added to the ledger first. Planning again from what it wrote.")
        return run_flow(root, quarter, redraw=False)


def run_flow(root: Path, quarter: str | None, *, redraw: bool) -> Result:
    _configure_prefect()
    try:
        flow = runpy.run_path(str(root / FLOW), run_name="evalrefresh_flow")["refresh"]
    except Exception as error:
        cause = traceback.format_exception_only(error)[-1].strip()
        raise InputError(f"Cannot load the flow `refresh` from {FLOW}: {cause}") from None
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_reach_server).result()
    return dict(flow(workspace=str(root), quarter=quarter, redraw=redraw))


def _reach_server() -> None:
    from prefect import get_client

    # The first client starts the temporary server, which inherits this thread's signal mask. If
    # Ctrl-C stopped it too, the flow would spend minutes trying to tell it of the interruption.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise TransientError(
                f"The Prefect server at {client.api_url} does not answer. Start it, or unset "
                "PREFECT_API_URL to use a temporary one."
            )
