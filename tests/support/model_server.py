"""A server of chat completions on loopback, which answers as it is told to, traps included."""

import json
import os
import re
import socket
import struct
import threading
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}


def plan(*actions, **fields):
    return json.dumps({"reason": "It looks best.", "actions": actions} | fields)


def completion(content, finish_reason="stop", usage=USAGE, **message):
    message = {"role": "assistant", "content": content} | message
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return {"object": "chat.completion", "choices": [choice]} | ({"usage": usage} if usage else {})


def sends(status, body, **headers):
    """Make a step that answers with these bytes, or with this value as JSON."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()

    def step(handler):
        handler.send_response(status)
        for name, value in ({"Content_Length": len(data)} | headers).items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(data)

    return step


def fails(status, message, code=None, **headers):
    return sends(status, {"error": {"message": message, "code": code}}, **headers)


def resets(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.close(handler.connection.detach())


def is_silent(handler):
    handler.connection.recv(1)


def sends_spaces(handler):
    """Keep the connection alive until the client gives up, or for 10 s."""
    sends(200, b"", Content_Length=1000)(handler)
    for _ in range(1000):
        handler.wfile.write(b" ")
        if handler.server.is_over.wait(0.01):
            return


def first_moves(request):
    """Play from the text alone: the first line that can be taken, or else all cards of a hand."""
    question = next(x["content"] for x in request["messages"] if x["role"] == "user")
    now = question.rpartition("\nNow:\n")[2]
    ids = re.findall(r"(?m)^- ((?!use_potion)[a-z_]+/\S+)", now)
    others = re.findall(r"(?m)^(?:Other actions|Actions): (.*)", now)
    others = [id for line in others for id in line.split() if "<" not in id]
    if "end_turn" in others:
        enemy = re.search(r"(?m)^- (enemy:\S+)", now)[1]
        return plan(*(id.replace("<enemy>", enemy) for id in ids), "end_turn")
    return plan("confirm" if "confirm" in others else [*ids, *others][0])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with suppress(OSError):
            self.server.step_for(self)(self)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """Takes the steps of its `script`, and then lets `model` answer.

    A step is a model's text, a body, or a function of the request's handler.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.is_over = threading.Event()
        self.script, self.model = deque(), first_moves
        self.requests, self.headers = [], []

    def step_for(self, handler):
        self.requests.append(handler.body)
        self.headers.append(handler.headers)
        if handler.path != "/v1/chat/completions":
            return sends(404, b"404 page not found")
        if re.search(r'"strict": true', json.dumps(handler.body)):
            return fails(400, "Strict schemas are not supported.")
        step = self.script.popleft() if self.script else self.model(handler.body)
        step = completion(step) if isinstance(step, str) else step
        return step if callable(step) else sends(200, step)


@contextmanager
def model_server():
    with ModelServer() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.is_over.set()
            server.shutdown()
            thread.join()


def without_keys(monkeypatch):
    """A developer's own keys and servers must play no part."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)


def kept_calls(output):
    """Return every call that the runs of an evaluation have kept."""
    lines = (line for file in output.glob("logs/*.jsonl") for line in file.read_text().splitlines())
    return [json.loads(line)["value"] for line in lines]
