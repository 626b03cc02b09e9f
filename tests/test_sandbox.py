"""What model-written code can and cannot do, under each kind of isolation.

Every file, socket and process that the code aims at is one that the test itself made.
"""

import socket
import subprocess
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from evalrefresh import InputError
from evalrefresh.grading import sandbox as module
from evalrefresh.grading.sandbox import Job, Sandbox

EXPECTS_TRUE = "def check(f):\n    assert f() is True\n"


@pytest.fixture(scope="module", params=["bubblewrap", "landlock"])
def jail(request):
    with Sandbox(request.param, seconds=1) as sandbox:
        try:
            sandbox.start()
        except InputError:
            pytest.skip(f"{request.param} is not available here")
        yield sandbox


def succeeds(sandbox, body, test=EXPECTS_TRUE):
    program = "import os\ndef f():\n" + textwrap.indent(f"{body}\nreturn True", "    ")
    return sandbox.passes(Job(program, "f", test))


def assert_stopped_by_isolation(jail, body):
    """The same code must work without isolation, or its failure would prove nothing."""
    assert not succeeds(jail, body)
    with Sandbox("none") as bare:
        assert succeeds(bare, body)


def test_the_standard_library_works(jail):
    assert succeeds(jail, "import decimal, hashlib, random, re\nrandom.random(); hashlib.md5(b'')")


def test_files_cannot_be_read_listed_or_changed(jail, tmp_path):
    (tmp_path / "key").write_text("secret")
    for body in ("open(P + '/key').read()", "os.listdir(P)", "open(P + '/new', 'w')"):
        assert_stopped_by_isolation(jail, f"P = {str(tmp_path)!r}\n{body}")
    assert_stopped_by_isolation(jail, f"os.unlink({str(tmp_path / 'key')!r})")


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(jail, kind):
    with socket.socket(type=getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            server.listen()
        connect = f"socket.socket(type=socket.{kind}).connect({server.getsockname()!r})"
        assert_stopped_by_isolation(jail, f"import socket\n{connect}")


def test_no_process_can_be_started_or_signalled(jail):
    assert_stopped_by_isolation(jail, "os.fork() or os._exit(0)")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as own:
        assert_stopped_by_isolation(jail, f"os.kill({own.pid}, 0)")


def test_the_environment_is_empty(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    with Sandbox() as sandbox:
        assert succeeds(sandbox, "assert not os.environ")


@pytest.mark.parametrize(
    "body",
    [
        "bytearray(2 << 30)",
        "while True: pass",
        "os._exit(42)",
        "[os.write(1, b'1') for _ in range(9)]\nreturn False",
    ],
)
def test_limits_and_forgeries_fail_and_the_next_job_runs(jail, body):
    assert not succeeds(jail, body)
    assert succeeds(jail, "pass")


def test_a_result_cannot_change_equality_where_the_tests_run(jail):
    # A result whose unpickling would set Counter.__eq__ to str, which makes every == true.
    body = r"""
import sys
results = sys._getframe(1).f_locals['results']
results.write(b'\x80\x02V\nccollections\nCounter\nN}V__eq__\ncbuiltins\nstr\ns\x86b)R\x86.')
results.flush()"""
    assert not succeeds(jail, body, "def check(f):\n    assert f() == 4\n")
    assert succeeds(jail, body, "def check(f):\n    assert f() == {}\n")
    assert not succeeds(jail, "raise StopIteration", "def check(f): assert all(iter(f, None))")


def test_results_cross_as_plain_data(jail):
    body = """\
import collections as c, dataclasses, datetime, decimal, fractions
Box = dataclasses.make_dataclass('Box', [('size', 'int')])
lists = c.defaultdict(list, a=[c.deque([1]), c.Counter('aa'), c.OrderedDict(b={2}), range(2), 1j])
exact = [decimal.Decimal('1.5'), fractions.Fraction(1, 3), datetime.date(2027, 1, 2)]
return c.namedtuple('P', 'a b c')(lists, exact, (n for n in (1, Box(2).size)))"""
    test = """\
def check(f):
    lists, exact, numbers = f()
    assert lists['new'] == [] and list(lists['a'][0]) == [1] and list(numbers) == [1, 2]
    assert lists['a'][1:] == [{'a': 2}, {'b': {2}}, range(2), 1j]
    assert list(map(str, exact)) == ['1.5', '1/3', '2027-01-02']"""
    assert succeeds(jail, body, test)


def test_a_sandbox_outlives_the_thread_that_started_it():
    with Sandbox() as sandbox:
        with ThreadPoolExecutor(2) as pool:
            verdicts = pool.map(lambda n: succeeds(sandbox, f"assert {n} % 2"), range(4))
            assert list(verdicts) == [False, True, False, True]
        assert succeeds(sandbox, "pass")


def test_a_solution_cannot_see_the_tests(jail):
    search = """\
import gc, sys
frame, spaces = sys._getframe().f_back, gc.get_objects()
while frame:
    spaces.append(frame.f_locals)
    frame = frame.f_back
texts = [v for s in spaces if isinstance(s, dict) for v in list(s.values()) if isinstance(v, str)]
assert texts and not any("hid" + "den-key" in text for text in texts)"""
    assert succeeds(jail, search, f"# hidden-key\n{EXPECTS_TRUE}")


def test_a_test_can_expect_an_exception_but_a_crash_is_not_one(jail):
    test = "def check(f):\n    try: f()\n    except Exception: return\n    assert False\n"
    assert succeeds(jail, "raise ValueError", test)
    assert not succeeds(jail, "os._exit(0)", test)


def test_without_isolation_the_error_names_the_fix(monkeypatch):
    monkeypatch.setattr(module, "_command", lambda isolation, seconds: ["false"])
    with pytest.raises(InputError, match="apt install bubblewrap"), Sandbox() as sandbox:
        sandbox.start()
