"""A team on a bare git remote and a real S3-compatible server, SeaweedFS, on loopback.

python benchmarks/s3.py WEED

WEED is the path of SeaweedFS's program. DVC needs its S3 support: pip install "dvc[s3]".
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import s3fs

KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-only"}
SETTINGS = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1", **KEYS}


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(closing(socket.socket())) for _ in range(count)]
        for one in sockets:
            one.bind(("127.0.0.1", 0))
        return [one.getsockname()[1] for one in sockets]


def start(weed, folder):
    names = [
        f"{part}.port{grpc}"
        for part in ("master", "volume", "filer", "s3")
        for grpc in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    flags = [f"-{name}={port}" for name, port in ports.items()]
    flags += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", "-volume.max=20", "-s3"]
    flags += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=50"]
    server = subprocess.Popen([weed, "server", *flags], cwd=folder, stderr=subprocess.DEVNULL)
    return server, f"http://127.0.0.1:{ports['s3.port']}"


def bucket_on(url):
    store = s3fs.S3FileSystem(endpoint_url=url)
    for _ in range(60):
        try:
            store.mkdir("evals")
            store.pipe("evals/ready", b"yes")
            return store
        except Exception:
            time.sleep(1)
    sys.exit("The server did not start.")


class Person:
    def __init__(self, top, name):
        self.root = top / name
        self.env = os.environ | {"EVALREFRESH_HOME": str(top / f"{name}-home")}

    def run(self, *command):
        subprocess.run(command, cwd=self.root, env=self.env, check=True, capture_output=True)

    def start(self, *args):
        command = [sys.executable, "-m", "evalrefresh", *map(str, args), "--json"]
        return subprocess.Popen(command, cwd=self.root, env=self.env, stdout=subprocess.PIPE)

    def __call__(self, *args):
        return json.loads(self.start(*args).communicate()[0])


def walk(top, url):
    store, lead, mate = bucket_on(url), Person(top, "lead"), Person(top, "mate")
    lead.root.mkdir()
    lead("init", ".", "--models", "simulated")
    dvc = [sys.executable, "-m", "dvc", "remote"]
    lead.run(*dvc, "add", "--default", "team", "s3://evals/vault")
    lead.run(*dvc, "modify", "team", "endpointurl", url)
    lead.run(*dvc, "modify", "team", "verify", "true")
    lead.run("git", "init", "--bare", "--initial-branch=main", top / "shared.git")
    lead.run("git", "remote", "add", "origin", top / "shared.git")
    params = lead.root / "params.yaml"
    params.write_text(params.read_text().replace("  remote:\n", "  remote: origin\n"))
    lead.run(
        "git", "-c", "user.name=lead", "-c", "user.email=lead@localhost", "commit", "-am", "Share"
    )
    yield "The first release", lead("refresh", "--quarter", "2027Q1")["status"] == "published"

    lead.run("git", "clone", top / "shared.git", mate.root)
    lead("member", "add", "mate", mate("member", "join")["card"])
    yield "A teammate reads it", mate("export", "2027Q1", "--out", top / "x.jsonl")["items"] == 720

    racing = [person.start("refresh", "--quarter", "2027Q2") for person in (lead, mate)]
    print(
        "Two at once:", [json.loads(process.communicate()[0]).get("status") for process in racing]
    )
    for person in (lead, mate, lead):
        person("refresh", "--quarter", "2027Q2")
    logs = [person("audit", "log")["events"] for person in (lead, mate)]
    releases = [event["release"] for event in logs[0] if event["type"] == "release"]
    yield "One ledger, one 2027Q2", logs[0] == logs[1] and releases == ["2027Q1", "2027Q2"]
    yield "Both verify", all(person("audit", "verify")["ok"] for person in (lead, mate))

    objects = store.find("evals/vault")
    yield "Only ciphertext", all(store.cat(name).startswith(b"age-encryption") for name in objects)
    for name in objects:
        store.pipe(name, b"damaged")
    yield "Damage is named", any("2027Q1.age" in p for p in mate("audit", "verify")["problems"])


def main():
    os.environ |= SETTINGS
    with tempfile.TemporaryDirectory() as name:
        Path(name, "store").mkdir()
        server, url = start(sys.argv[1], Path(name, "store"))
        try:
            results = dict(walk(Path(name), url))
        finally:
            server.kill()
            server.wait()
    for what, held in results.items():
        print(f"{what}: {'yes' if held else 'NO'}")
    sys.exit(not all(results.values()))


if __name__ == "__main__":
    main()
