import json
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pairsift.llm.options import LlmOptions


class StandIn(ThreadingHTTPServer):
    """A chat completions API on loopback. It plays its `script` of faults, and after that gives `answer(material)`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.headers, self.times = [], [], []
        self.script = []
        self.answer = lambda material: []
        self.usage = {"prompt_tokens": 600, "completion_tokens": 100}
        self.closing = threading.Event()

    def options(self, **changes):
        return LlmOptions(**{"model": "stand-in", "url": self.url, "retries": 0, "parallel": 1} | changes)

    def completion(self, body, finish_reason="stop", **message):
        message = message or {"content": json.dumps({"answers": self.answer(self.material(body))})}
        return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": self.usage}

    def material(self, body):
        return json.loads(body["messages"][-1]["content"])

    def answer_batch(self, folder, lines=slice(None)):
        requests = [json.loads(line) for line in (folder / "requests.jsonl").read_text().splitlines()][lines]
        responses = [
            {"custom_id": line["custom_id"], "response": {"status_code": 200, "body": self.completion(line["body"])}}
            for line in reversed(requests)
        ]
        (folder / "responses.jsonl").write_text("".join(json.dumps(line) + "\n" for line in responses))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.bodies.append(body)
        server.headers.append(self.headers)
        server.times.append(time.monotonic())
        fault = dict(server.script.pop(0)) if server.script else {}
        if fault.get("hang"):
            server.closing.wait(30)
            return
        self.send_response(fault.pop("status", 200))
        for name, value in {"Content-Type": "application/json", **fault.pop("headers", {})}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            while fault.get("trickle") and not server.closing.wait(0.05):
                self.wfile.write(b" ")
            content = fault["body"] if "body" in fault else server.completion(body, **fault)
            self.wfile.write(content.encode() if isinstance(content, str) else json.dumps(content).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def start_stand_in():
    servers = []

    def start():
        servers.append(StandIn())
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def stand_in(start_stand_in):
    return start_stand_in()


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No cached answers and no keys, and the client's default address is not even looked up."""
    monkeypatch.setattr("pairsift.llm.asking._CACHE_KEY", f"replies for {tmp_path} at {time.time()}")
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "PAIRSIFT_LLM_KEY"):
        monkeypatch.delenv(variable, raising=False)
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert "openai" not in str(host)
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
