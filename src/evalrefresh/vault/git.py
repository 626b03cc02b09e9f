"""The workspace's git repository. Only the paths that we name are ever committed."""

import getpass
import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from evalrefresh.core.errors import InputError, TransientError
from evalrefresh.core.files import write_durably

# Set when git itself calls us, as from a hook. They would point us at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Git:
    def __init__(self, root: Path) -> None:
        self._root = root

    def _call(self, *args: str) -> subprocess.CompletedProcess[str]:
        env = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
        try:
            return subprocess.run(
                ["git", "-C", str(self._root), "--literal-pathspecs", *args],
                capture_output=True,
                text=True,
                stdin=subprocess.DEVNULL,
                env=env | {"GIT_TERMINAL_PROMPT": "0"},
            )
        except FileNotFoundError:
            raise InputError("git is not installed. Install it and try again.") from None

    def _run(self, *args: str) -> str:
        done = self._call(*args)
        if done.returncode:
            cause = " ".join((done.stderr or done.stdout).split())[:400]
            raise TransientError(
                f"git failed: {cause} Nothing is lost: mend that, and the next run catches up."
            )
        return done.stdout.strip()

    def _setting(self, name: str) -> str:
        return self._call("config", name).stdout.strip()

    def _identity(self) -> list[str]:
        """Commits and tags fail where no identity is configured."""
        defaults = {"user.name": self.user(), "user.email": "evalrefresh@localhost"}
        missing = [name for name in defaults if not self._setting(name)]
        return [word for name in missing for word in ("-c", f"{name}={defaults[name]}")]

    def user(self) -> str:
        try:
            return self._setting("user.name") or getpass.getuser()
        except (KeyError, OSError):  # A container's user may have no name.
            return f"uid {os.getuid()}"

    def init(self) -> None:
        if not (self._root / ".git").exists():
            self._run("init", "--quiet", "--initial-branch=main")

    def differs(self, path: str) -> bool:
        return bool(self._run("status", "--porcelain", "--untracked-files=all", "--", path))

    def commit(self, paths: Iterable[str], message: str) -> None:
        """Commit `paths` if they changed. Whatever else is staged stays staged."""
        present = [path for path in paths if (self._root / path).exists()]
        self._run("add", "--force", "--", *present)
        if self._run("diff", "--cached", "--name-only", "--", *present):
            self._run(*self._identity(), "commit", "--quiet", "-m", message, "--only", *present)

    def commit_that_added(self, path: str) -> str:
        return self._run("log", "-1", "--diff-filter=A", "--format=%H", "--", path)

    def tags(self) -> set[str]:
        return set(self._run("tag", "--list").split())

    def tag(self, name: str, commit: str, message: str) -> None:
        self._run(*self._identity(), "tag", "--annotate", "-m", message, name, commit)

    def push(self, remote: str) -> None:
        self._run("push", "--quiet", "--atomic", "--follow-tags", remote, "HEAD")

    def exclude(self, path: Path) -> None:
        """Keep `git add` from ever picking up `path`, if it lies in the work tree."""
        if not path.is_relative_to(self._root) or path == self._root:
            return
        pattern = "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path.relative_to(self._root).as_posix())
        file = self._root / self._run("rev-parse", "--git-path", "info/exclude")
        lines = file.read_bytes().splitlines() if file.exists() else []
        if os.fsencode(pattern) not in lines:
            write_durably(file, b"\n".join([*lines, os.fsencode(pattern), b""]))

    def tracks(self, path: Path) -> bool:
        return path.is_relative_to(self._root) and bool(self._run("ls-files", "--", str(path)))
