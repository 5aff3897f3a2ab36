"""The least of an editor and of an HTTP client, and what their servers' processes have used."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from running import Argument

CLIENTS = 32


def cpu_seconds(pid: int) -> float:
    """The processor time of all the threads of a running process, to the nanosecond."""
    return time.clock_gettime(~pid << 3 | 2)


def megabytes(pid: int, kind: str = "RssAnon") -> float:
    """A running process's memory: what is not a mapped file, or with `VmHWM` the peak of all."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(kind)) / 1024


class Editor:
    """The least of a language client."""

    def __init__(self, command: list[Argument], folder: Path) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder)
        self.folder, self.version = folder, 0
        self.send("initialize", {"processId": None, "rootUri": folder.as_uri(), "capabilities": {}}, id=0)
        while self.receive().get("id") != 0:
            pass
        self.send("initialized", {})

    def write(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, method: str, params: object, **more: object) -> None:
        self.write(method=method, params=params, **more)

    def receive(self) -> Any:
        assert self.process.stdout
        headers = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
        if "id" in message and "method" in message:
            self.write(id=message["id"], result=[{} for _ in message.get("params", {}).get("items", [])] or None)
        return message

    def flagged_places(self) -> set[tuple[int, int]]:
        """Waits for the diagnostics of the latest version, and gives where each starts."""
        while True:
            message = self.receive()
            params = message.get("params") or {}
            if "diagnostics" in params and params.get("version", self.version) == self.version:
                starts = (diagnostic["range"]["start"] for diagnostic in params["diagnostics"])
                return {(start["line"], start["character"]) for start in starts}

    def open(self, name: str, blocks: list[str]) -> str:
        uri, text = (self.folder / name).as_uri(), "\n\n".join(blocks)
        self.version += 1
        document = {"uri": uri, "languageId": "markdown", "version": self.version, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})
        return uri


@contextmanager
def serving(command: list[Argument]) -> Iterator[tuple[int, int]]:
    """Gives the process id and the port of a server, and fails unless it ends well."""
    with subprocess.Popen([*command, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield server.pid, int(server.stderr.readline().rpartition(":")[2].strip("/\n"))
        finally:
            server.terminate()
        if (log := server.stderr.read()) or server.wait():
            sys.exit(f"the server ended with status {server.wait()}: {log}")


def post(path: str, body: bytes, host: str = "127.0.0.1") -> bytes:
    return f"POST {path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def json_request(text: str) -> bytes:
    return post("/api/check", json.dumps({"text": text}).encode())


async def exchange(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, request: bytes) -> int:
    writer.write(request)
    head = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
    return int(head.split()[1])


async def send_all(port: int, requests: Iterator[bytes]) -> None:
    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            if (status := await exchange(reader, writer, request)) != 200:
                sys.exit(f"the server answered {status}")
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
