"""Headless Chromium that stays on loopback, and the MLflow UI for it to look at."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@contextlib.contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        assert not os.environ.get("CI"), "CI has to install Chromium."
        pytest.skip("No chromium on PATH. Install it to test the pages in a browser.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextlib.contextmanager
def tab(browser, width=1200, height=900, **options):
    """A page that notes its `requests` and `errors`. One that would leave loopback is stopped."""
    viewport, left = {"width": width, "height": height}, []

    def leaves(url):
        parts = urlsplit(url)
        return parts.scheme not in ("file", "blob", "data") and parts.hostname != "127.0.0.1"

    with browser.new_context(viewport=viewport, service_workers="block", **options) as context:
        context.set_default_timeout(90_000)
        context.route(leaves, lambda route: left.append(route.request.url) or route.abort())
        page = context.new_page()
        page.requests, page.errors = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        yield page
    assert left == []


@contextlib.contextmanager
def mlflow_server(folder, *options):
    """Started in `folder`, as `serve` starts it. Yields its address."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port)]
    server = subprocess.Popen(
        [*command, "--workers", "1", *options],
        cwd=folder,
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 180
        while not _answers(f"{url}/health"):
            assert server.poll() is None and time.monotonic() < deadline, "MLflow did not start."
            time.sleep(0.2)
        yield url
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _answers(url):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5).close()
    except OSError:
        return False
    return True
