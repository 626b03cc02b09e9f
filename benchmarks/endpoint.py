"""The rate of `evalrefresh score` against a loopback endpoint that takes 200 ms a reply.

python benchmarks/endpoint.py

The endpoint times it, from its first request to its last reply, so storing and grading count.
"""

import asyncio
import json
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import yaml
from speed import COMMAND, timed

LATENCY, CONCURRENCY, SAMPLES, TARGET = 0.2, 64, 4, 0.85
TEXT = "Let us work through it. " * 20 + "\nAnswer: 12"
BODY = json.dumps(
    {  # Both protocols in one.
        "model": "slow",
        "choices": [{"message": {"content": TEXT}, "finish_reason": "stop"}],
        "content": [{"type": "text", "text": TEXT}],
        "stop_reason": "end_turn",
    }
).encode()
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"


class SlowEndpoint:
    def __init__(self) -> None:
        self.times: list[tuple[float, float]] = []

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                started = time.perf_counter()
                await asyncio.sleep(LATENCY)
                writer.write(HEAD % len(BODY) + BODY)
                self.times.append((started, time.perf_counter()))
        writer.close()

    def rate(self) -> float:
        starts, ends = zip(*self.times, strict=True)
        return len(self.times) / (max(ends) - min(starts))


async def measure(folder: Path, backend: str) -> bool:
    endpoint, file = SlowEndpoint(), folder / "workspace" / "params.yaml"
    async with await asyncio.start_server(endpoint.serve, "127.0.0.1", 0) as server:
        params = yaml.safe_load(file.read_text())
        params["models"][backend] = {
            "backend": backend,
            "base_url": f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1",
            "model": "slow",
            "concurrency": CONCURRENCY,
            "samples": SAMPLES,
        }
        file.write_text(yaml.safe_dump(params))
        seconds = await asyncio.to_thread(timed, folder, COMMAND, "score", backend)
    share = endpoint.rate() / (CONCURRENCY / LATENCY)
    print(
        f"{backend}: {len(endpoint.times)} calls at {endpoint.rate():.0f} a second, {share:.1%} of "
        f"the ideal (target {TARGET:.0%}: {'met' if share >= TARGET else 'MISSED'}); "
        f"the whole command took {seconds:.1f} s",
        flush=True,
    )
    return share >= TARGET


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        timed(Path(scratch), COMMAND, "init", ".", "--models", "simulated")
        timed(Path(scratch), COMMAND, "refresh")
        met = [asyncio.run(measure(Path(scratch), name)) for name in ("openai", "anthropic")]
    sys.exit(not all(met))
