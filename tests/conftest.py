import itertools
import os
import random
from types import SimpleNamespace

import pytest
from hypothesis import settings

import evalrefresh  # noqa: F401  Turns telemetry off before any dependency is imported.
from evalrefresh.grading import Sandbox
from evalrefresh.steps import run

from .support import Scratch

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=80)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_users_setup(tmp_path_factory):
    """One temporary Prefect server serves the whole test process."""
    for name in [name for name in os.environ if name.startswith(("PREFECT_API", "PREFECT_PROF"))]:
        del os.environ[name]
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))
    os.environ["DVC_SITE_CACHE_DIR"] = str(tmp_path_factory.mktemp("dvc"))
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull  # So every test also runs with no git identity.


@pytest.fixture(autouse=True)
def _own_home_and_seeded_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALREFRESH_HOME", str(tmp_path / "home"))
    seeds = itertools.count()
    seeded = SimpleNamespace(token_bytes=lambda size: random.Random(next(seeds)).randbytes(size))
    monkeypatch.setattr(run, "secrets", seeded)


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(seconds=1) as sandbox:
        yield sandbox


@pytest.fixture
def starter(tmp_path):
    """A new workspace with the starter suite and simulated models. Its path is awkward."""
    return Scratch.create(tmp_path / "our évals 100%")


@pytest.fixture
def small(starter):
    """The same with 24 templates, and margins that so few can meet."""
    starter.use_small_suite()
    return starter


@pytest.fixture
def released(small):
    small.json("refresh", "--quarter", "2027Q1")
    return small
