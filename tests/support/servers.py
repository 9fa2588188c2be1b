"""Runs `shoal serve` on a free loopback port."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import openai

PATIENCE = 300


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def read(cls, connection):
        with connection, http.client.HTTPResponse(connection) as response:
            response.begin()
            return cls(response.status, response.headers, response.read())

    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.status, self.json()["error"]["code"]


class Server:
    def __init__(self, shoal, *arguments, device="cpu", env=None):
        command = [shoal.path, "serve", "--port", 0, "--device", device, "--json", *arguments]
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | {"SHOAL_API_KEY": ""} | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.notices = ""
        while "serving on" not in (line := self.process.stderr.readline()):
            assert line, self.notices
            self.notices += line
        self.url = line.split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.signal(signal.SIGKILL)
            self.process.communicate()

    def signal(self, number):
        """To its children too, as a terminal or systemd sends it."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def report(self):
        """Waits for a clean exit."""
        output, errors = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0, errors
        return json.loads(output)

    def client(self, key="unused"):
        direct = openai.DefaultHttpxClient(trust_env=False)
        return openai.OpenAI(
            base_url=f"{self.url}/v1", api_key=key, max_retries=0, http_client=direct
        )

    def ask(self, path, body=None, headers=None, method=None):
        """A dictionary is sent as JSON, and an iterator in chunks."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
        response = connection.getresponse()
        answer = Answer(response.status, response.headers, response.read())
        connection.close()
        return answer

    def begin(self, path, body, length=None, extra=""):
        """Sends a POST, or its start, and returns the socket."""
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        head = (
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}\r\n"
        )
        connection.sendall(f"{head}{extra}\r\n".encode() + body)
        return connection

    def wait_for_load(self, speech=0, ocr=0):
        wait_until(lambda: self.ask("/health").json()["requests"] == {"speech": speech, "ocr": ocr})
