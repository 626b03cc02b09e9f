"""The workspace's git repository. Only the paths that we name are ever committed."""

import getpass
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from evalrefresh.core.errors import Error, InputError, IntegrityError, TransientError
from evalrefresh.core.files import write_durably
from evalrefresh.core.types import digest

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
        self._run("update-ref", self._shared(remote), "HEAD")

    def branch(self) -> str:
        """Empty on none."""
        return self._run("branch", "--show-current")

    def merging(self) -> bool:
        return not self._call("rev-parse", "--quiet", "--verify", "MERGE_HEAD").returncode

    def staged(self) -> list[str]:
        return list(filter(None, self._run("diff", "--cached", "--name-only", "-z").split("\0")))

    def _shared(self, remote: str) -> str:
        """The name of the last commit that the remote is known to have had on our branch."""
        return f"refs/evalrefresh/{digest([remote, self.branch()])[:12]}"

    def fetch(self, remote: str) -> str | None:
        """The remote's commit on our branch, if it has one that we lack."""
        branch = f"refs/heads/{self.branch()}"
        if not self._run("ls-remote", remote, branch):
            return None
        self._run("fetch", "--quiet", "--no-tags", remote, branch)
        theirs = self._run("rev-parse", "FETCH_HEAD")
        if self._holds(theirs, self._shared(remote)) == 1:
            raise IntegrityError(
                f"{remote} has lost commits that it once had: its history was rewritten or rolled "
                f"back. Push them again from a clone that has them, or if that was meant, run: git "
                f"update-ref -d {self._shared(remote)}"
            )
        return theirs if self._holds("HEAD", theirs) else None

    def _holds(self, commit: str, earlier: str) -> int:
        """0 if `commit` descends from `earlier`, 1 if not, and more if there is no `earlier`."""
        return self._call("merge-base", "--is-ancestor", earlier, commit).returncode

    def fork_point(self, theirs: str) -> str:
        return self._run("merge-base", "HEAD", theirs)

    def files_at(self, commit: str, *paths: str) -> list[str]:
        listed = self._run("ls-tree", "-r", "-z", "--name-only", commit, "--", *paths)
        return list(filter(None, listed.split("\0")))

    def put_back(self, commit: str, paths: Sequence[str], message: str) -> None:
        """Commit `paths` as they were at `commit`."""
        if known := [p for p in paths if self.files_at(commit, p) or self.files_at("HEAD", p)]:
            self._run("restore", f"--source={commit}", "--staged", "--worktree", "--", *known)
            if self._run("diff", "--cached", "--name-only", "--", *known):
                self._run(*self._identity(), "commit", "--quiet", "-m", message, "--only", *known)

    def drop_tags(self, names: Iterable[str]) -> None:
        if present := sorted(self.tags().intersection(names)):
            self._run("tag", "--delete", *present)

    def merge(self, remote: str, theirs: str) -> None:
        """Take in the remote's commits and its releases' tags, or change nothing."""
        listed = self._run("ls-remote", "--refs", "--tags", remote, "[0-9][0-9][0-9][0-9]Q[1-4]*")
        if tags := [f"+{ref}:{ref}" for ref in listed.split()[1::2]]:
            self._run("fetch", "--quiet", "--no-tags", remote, *tags)
        done = self._call(*self._identity(), "merge", "--quiet", "--ff", "--no-edit", theirs)
        if done.returncode:
            self._call("merge", "--abort")
            cause = " ".join((done.stderr or done.stdout).split())[:300]
            raise Error(
                f"{remote} has commits that git cannot merge here: {cause} Commit or stash your "
                "own changes, or settle them with `git pull`, then run the command again."
            )
        self._run("update-ref", self._shared(remote), theirs)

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
