"""A script that serves a user's `module:function`: a line of JSON in, a line of JSON out."""

import asyncio
import inspect
import json
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any


def serve(name: str) -> None:
    # The function may print or read, so the pipes are moved out of its way.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def send(**message: Any) -> None:
        print(json.dumps(message), file=replies, flush=True)

    sys.path.insert(0, str(Path.cwd()))
    try:
        function = pkgutil.resolve_name(name)
        if not callable(function):
            raise TypeError("it is not a function")
    except (Exception, SystemExit) as error:
        send(raised=f"{type(error).__name__}: {error}")  # It has seen no item yet.
        return
    send()
    # One loop for all calls, since a client that the module keeps is bound to its first.
    loop = asyncio.new_event_loop()
    for line in requests:
        try:
            result = function(json.loads(line))
            send(
                returned=loop.run_until_complete(result) if inspect.isawaitable(result) else result
            )
        except Exception as error:
            send(raised=type(error).__name__)


if __name__ == "__main__":
    serve(sys.argv[1])
