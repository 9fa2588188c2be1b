"""Streaming, the queue, clients that leave, and draining. Gates hold the work, so no test races."""

import json
import os
import shutil
import signal
import subprocess
import sys

import ocr_pages as pages
import openai
import pytest
import speech_mocks as mocks
from conftest import ROOT
from servers import Answer, Server, wait_until

SPEECH = "/v1/audio/speech"
HELLO = json.dumps({"input": "Hello there.", "response_format": "pcm"}).encode()
# Speech looks a sentence ahead.
HELD = "First. Second. Third. Halt. " + "Later on. " * 50


class Gates:
    """Wraps espeak-ng, which waits at the word "halt", and pdftoppm, which waits at each page."""

    def __init__(self, folder):
        self.log, self.gate = folder / "log", folder / "open"
        self.log.touch()
        wait = f"until [ -e {self.gate} ]; do sleep 0.02; done"
        relay = (
            f'echo "$line" >>{self.log}; case $line in *[Hh]alt*) {wait};; *[Cc]rash*) exit;; esac'
        )
        scripts = {
            "espeak-ng": f'while read -r line; do {relay}; echo "$line"; done | ',
            "pdftoppm": f"echo page >>{self.log}; {wait}; ",
        }
        for name, prelude in scripts.items():
            (folder / name).write_text(f'#!/bin/sh\n{prelude}{shutil.which(name)} "$@"\n')
            (folder / name).chmod(0o755)
        self.env = {"PATH": f"{folder}:{os.environ['PATH']}"}

    def count(self, word):
        return self.log.read_text().lower().count(word)

    def open(self):
        self.gate.touch()


@pytest.fixture
def gates(tmp_path):
    return Gates(tmp_path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return mocks.piper(tmp_path_factory.mktemp("piper"))


def streamed(server, text):
    speech = server.client().audio.speech.with_streaming_response
    return speech.create(model="tts-1", voice="alloy", input=text, response_format="pcm")


def test_sound_arrives_before_the_text_is_done(shoal, model, gates):
    with Server(shoal, "--model", model, env=gates.env) as server:
        with streamed(server, HELD) as response:
            pieces = response.iter_bytes()
            first = next(pieces)
            assert first and gates.count("later") == 0
            gates.open()
            whole = first + b"".join(pieces)
        assert gates.count("later") == 50
        assert whole == server.ask(SPEECH, {"input": HELD, "response_format": "pcm"}).body


def test_a_failure_in_the_middle_is_not_taken_for_the_end(shoal, model, gates):
    with Server(shoal, "--model", model, env=gates.env) as server:
        assert server.ask(SPEECH, {"input": "Crash."}).error == (500, "internal_error")
        with pytest.raises(Exception, match="incomplete chunked"):
            with streamed(server, "First. Second. Third. Crash.") as response:
                response.read()
        assert server.ask(SPEECH, HELLO).status == 200


def test_a_full_queue_and_clients_that_leave(shoal, model, gates):
    with Server(shoal, "--model", model, "--queue", 1, env=gates.env) as server:
        running = server.begin(SPEECH, json.dumps({"input": HELD}).encode())
        wait_until(lambda: gates.count("halt"))
        waiting = server.begin(SPEECH, b'{"input": "Never."}')
        server.wait_for_load(speech=2)
        with pytest.raises(openai.RateLimitError) as refusal, streamed(server, "Hi"):
            pass
        assert refusal.value.response.headers["Retry-After"] == "1"

        # The server has seen the first one leave by the time it has seen two others do so.
        running.close()
        waiting.close()
        server.wait_for_load(speech=1)
        with server.begin(SPEECH, b'{"input": "Never."}'):
            server.wait_for_load(speech=2)
        server.wait_for_load(speech=1)
        gates.open()
        server.wait_for_load()
        assert gates.count("never") == 0 and gates.count("later") < 50
        assert server.ask(SPEECH, HELLO).status == 200


def test_ocr_stops_when_its_client_leaves(shoal, ppocr_v6, gates, tmp_path):
    image = pages.block(["one page of many"]).image
    image.save(tmp_path / "long.pdf", save_all=True, append_images=[image] * 49, resolution=300)
    with Server(shoal, "--ocr-model", ppocr_v6, env=gates.env) as server:
        with server.begin("/v1/ocr", (tmp_path / "long.pdf").read_bytes()):
            wait_until(lambda: gates.count("page"))
        gates.open()
        server.wait_for_load()
        assert gates.count("page") < 50


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_draining(shoal, model, number):
    with Server(shoal, "--model", model) as server:
        expected = server.ask(SPEECH, HELLO).body
        server.wait_for_load()
        accepted = [server.begin(SPEECH, HELLO[:5], len(HELLO)) for _ in range(2)]
        server.wait_for_load(speech=2)
        server.signal(number)
        wait_until(lambda: server.ask("/health").status == 503)
        assert server.ask(SPEECH, HELLO).error == (503, "shutting_down")
        for connection in accepted:
            connection.sendall(HELLO[5:])
            assert Answer.read(connection).body == expected
        assert server.report()["launches"] > 0


def test_another_signal_ends_a_drain(shoal, model):
    with Server(shoal, "--model", model) as server, server.begin(SPEECH, b"", 10):
        server.wait_for_load(speech=1)
        wait_until(lambda: server.process.terminate() or server.process.poll())
        assert server.process.returncode == -signal.SIGTERM


def test_eight_clients_at_once(shoal, piper, ppocr_v6):
    """The short form. The script fails for a wrong answer, or for memory that grows."""
    options = ["--shoal", shoal.path, "--seconds", 8, "--model", piper, "--ocr-model", ppocr_v6]
    command = [sys.executable, ROOT / "bench" / "serve_load.py", *options, "--device", "cpu"]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert json.loads(result.stdout)["answers"].keys() >= {"speech 200", "ocr 200"}
