"""The routes of `shoal serve`. Its answers are compared with those of `say` and `ocr`."""

import base64
import io
import json
import re
import shutil

import av
import numpy as np
import ocr_pages as pages
import openai
import pytest
import soundfile
import speech_mocks as mocks
from servers import Answer, Server

SPEECH = "/v1/audio/speech"
TEXT = "Hello there. It is a fine day."
PAGE = pages.block(["Room 12 is closed today"], size=26)


@pytest.fixture(scope="module")
def models(tmp_path_factory, piper):
    folder = tmp_path_factory.mktemp("models")
    styled = {"kokoro": mocks.kokoro(folder / "kokoro"), "kitten": mocks.kitten(folder / "kitten")}
    return styled | {piper.stem: piper}


@pytest.fixture(scope="module")
def server(shoal, models, ppocr_v6):
    named = [word for path in models.values() for word in ["--model", path]]
    with Server(shoal, *named, "--ocr-model", ppocr_v6, "--max-upload", 1) as running:
        yield running


@pytest.fixture(scope="module")
def said(shoal, models):
    def run(model, *options):
        options += ("--format", "pcm", "--sample-rate", 24000, "--device", "cpu", "-o", "-")
        return shoal("say", TEXT, "--model", models[model], *options, text=False).stdout

    return run


@pytest.fixture
def image(tmp_path):
    return pages.save_all({"page": PAGE.image}, tmp_path)[0]


def speak(server, model="tts-1", voice="alloy", **options):
    return server.client().audio.speech.create(model=model, voice=voice, input=TEXT, **options)


def test_the_official_client_gets_playable_audio(server, said, piper):
    expected = np.frombuffer(said(piper.stem), "<i2") / 32768
    codecs = {None: "mp3", "opus": "opus", "flac": "flac", "wav": "pcm_s16le"}
    for name, codec in codecs.items():
        answer = speak(server, piper.stem, response_format=name or openai.omit)
        assert answer.response.headers["content-type"].startswith("audio/")
        with av.open(io.BytesIO(answer.content)) as file:
            assert file.streams.audio[0].codec.canonical_name == codec
            convert = av.AudioResampler("flt", "mono", 24000)
            frames = [part for frame in file.decode(audio=0) for part in convert.resample(frame)]
        heard = np.concatenate([frame.to_ndarray()[0] for frame in frames])
        assert len(heard) == pytest.approx(len(expected), abs=2400)
        # MP3 starts late, by its encoder's delay.
        match = np.correlate(np.pad(heard, (0, 2400))[: len(expected) + 1200], expected).max()
        assert match / np.linalg.norm(heard) / np.linalg.norm(expected) > 0.95, name


@pytest.mark.parametrize(
    ("asked", "meant"),
    [
        (("tts-1", "shimmer"), ("kokoro", "--voice", "af_bella")),
        (("tts-1-hd", "alloy"), ("kokoro",)),
        (("gpt-4o-mini-tts", {"id": "bf_emma"}), ("kokoro", "--voice", "bf_emma")),
        (("tts-1", "hugo:2,Leo"), ("kitten", "--voice", "Hugo:2,Leo")),
        (("tts-1", "hugo(2)+Leo(1)"), ("kitten", "--voice", "Hugo:2,Leo")),
        (("kokoro", "af_bella (0.5) + bf_emma"), ("kokoro", "--voice", "af_bella,bf_emma:2")),
        (("kitten", "nova"), ("kitten", "--voice", "Kiki")),
    ],
)
def test_names_of_models_and_voices(server, said, asked, meant):
    answer = speak(server, *asked, response_format="pcm", speed=1.5, instructions="Be kind")
    assert answer.content == said(*meant, "--speed", 1.5)


def test_events(server, said):
    answer = speak(server, response_format="pcm", stream_format="sse")
    *deltas, done = (json.loads(e.removeprefix("data: ")) for e in answer.text.split("\n\n")[:-1])
    assert [event["type"] for event in deltas] == ["speech.audio.delta"] * 2
    assert done["type"] == "speech.audio.done"
    assert b"".join(base64.b64decode(event["audio"]) for event in deltas) == said("kokoro")


@pytest.mark.parametrize(("name", "extra"), [("flac", {}), ("wav", {"stream": False})])
def test_a_whole_file_has_its_length(server, said, name, extra):
    answer = speak(server, response_format=name, extra_body=extra)
    assert int(answer.response.headers["content-length"]) == len(answer.content)
    samples, _ = soundfile.read(io.BytesIO(answer.content), dtype="int16")
    np.testing.assert_allclose(samples, np.frombuffer(said("kokoro"), "<i2"), atol=1)
    if name == "wav":
        assert int.from_bytes(answer.content[40:44], "little") == 2 * len(samples)


@pytest.mark.parametrize("text", ["---", "...", " \n", "🎉", "```", "|---|---|"])
def test_nothing_to_say_is_a_moment_of_silence(server, text):
    assert server.ask(SPEECH, {"input": text, "response_format": "pcm"}).body == bytes(12000)
    with av.open(io.BytesIO(server.ask(SPEECH, {"input": text}).body)) as mp3:
        assert sum(frame.samples for frame in mp3.decode(audio=0)) >= 6000


def test_a_voice_folder_and_a_lexicon(shoal, models, said, tmp_path):
    kokoro = shutil.copytree(models["kokoro"], tmp_path / "kokoro")
    voices = ["--voice-folder", (kokoro / "voices").rename(tmp_path / "voices")]
    piper = ["--model", mocks.piper(tmp_path / "piper")]
    (tmp_path / "lexicon").write_text("fine = quite splendid")
    lexicon = ["--lexicon", tmp_path / "lexicon"]
    with Server(shoal, *piper, "--model", kokoro, *voices, *lexicon) as server:
        heard = speak(server, "kokoro", response_format="pcm").content
        assert heard == said("kokoro", *lexicon) != said("kokoro")
        assert speak(server).content
    assert "only Kokoro" in shoal("serve", "--port", 0, *piper, *voices, status=2).stderr


def test_open_webuis_listings(server, models):
    assert [each["id"] for each in server.ask("/v1/audio/models").json()["models"]] == list(models)
    listing = server.ask("/v1/audio/voices").json()
    assert listing["voices"] == [{"id": v["id"], "name": v["id"]} for v in listing["data"]]


def test_an_unknown_route_lists_the_others(server):
    message = server.ask("/v1/embeddings", {}).json()["error"]["message"]
    routes = re.findall(r"(GET|POST) (/[\w/]+)", message)
    assert len(routes) == 7
    for method, path in routes:
        assert b"unknown_url" not in server.ask(path, method=method).body


def test_listings(server, models, ppocr_v6):
    client = server.client()
    tasks = {model.id: model.task for model in client.models.list()}
    assert tasks == dict.fromkeys(models, "speech") | {ppocr_v6.name: "ocr"}
    assert client.models.retrieve("tts-1").task == "speech"
    with pytest.raises(openai.NotFoundError):
        client.models.retrieve("whisper-1")
    voices = server.ask("/v1/audio/voices").json()["data"]
    assert {"id": "bf_emma", "alias": None, "language": "en-gb", "model": "kokoro"} in voices
    assert len(voices) == 5 + 8 + 1


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("input", "", "is empty"),
        ("input", "a\0b", "null character"),
        ("voice", "af_bella(0)", "above 0"),
        ("voice", "af_bella(2", "unknown voice"),
        ("stream", "no", "true or false"),
        ("input", None, "required"),
        ("input", ["a"], "must be a string"),
        ("input", "é" * 4097, "4097 characters"),
        ("voice", "../voices/af_bella", "unknown voice"),
        ("speed", 4.5, "from 0.25 to 4"),
        ("speed", "1", "must be a number"),
        ("response_format", "aac", "use mp3"),
        ("stream_format", "xml", "audio or sse"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_fields(server, field, value, message):
    with pytest.raises(openai.BadRequestError, match=message) as refusal:
        speak(server, extra_body={field: value})
    assert (refusal.value.param, refusal.value.type) == (field, "invalid_request_error")


def test_a_request_cannot_name_a_path_or_a_download(server, models, ppocr_v6, image):
    for name in [str(models["kokoro"]), "kitten-nano", "KittenML/kitten-tts-mini-0.8"]:
        assert server.ask(SPEECH, {"input": "Hi", "model": name}).error == (404, "model_not_found")
    assert server.ask(f"/v1/ocr?model={ppocr_v6}", image.read_bytes()).status == 404
    assert server.ask("/v1/ocr", str(image)).error == (400, "invalid_file")


def test_bad_requests(server):
    for body in [b"", b"{", b"[" * 50_000 + b"]" * 50_000, b'{"input": "\xff"}']:
        assert server.ask(SPEECH, body).error == (400, "invalid_json")
    assert server.ask(SPEECH).headers["Allow"] == "POST"
    assert server.ask("/health", b"x").status == 405
    assert server.ask("/../etc/passwd").error == (404, "unknown_url")
    assert server.ask("/v1/ocr", b"").error == (400, "invalid_value")
    assert server.ask("/v1/ocr?format=doc", b"x").error == (400, "invalid_value")
    assert server.ask("/v1/ocr", b"\0\0\0\x0cjP  ").error == (415, "unsupported_file")
    assert server.ask("/v1/ocr", b"%PDF-1.4").error == (400, "invalid_file")
    for kind in ["multipart/form-data", "multipart/form-data; boundary=never"]:
        assert server.ask("/v1/ocr", b"x", {"Content-Type": kind}).status == 400


@pytest.mark.parametrize("form", ["text", "markdown", "hocr", "pdf", "json"])
def test_ocr_answers_as_the_command_does(shoal, server, ppocr_v6, image, form):
    options = ["--model", ppocr_v6, "--device", "cpu", "--format", form]
    expected = shoal("ocr", image.name, *options, cwd=image.parent, text=False).stdout
    sent = {"body": {"format": form}, "files": {"file": (image.name, image.read_bytes())}}
    multipart = {"headers": {"Content-Type": "multipart/form-data"}}
    assert server.client().post("/ocr", cast_to=bytes, options=multipart, **sent) == expected


def test_ocr_of_a_plain_body(server, image):
    (result,) = server.ask("/v1/ocr", image.read_bytes()).json()
    assert pages.text_of(result) == PAGE.text
    assert server.ask("/v1/ocr?format=text", image.read_bytes()).body.decode() == PAGE.text + "\n"


def test_body_limits(server, image):
    too_large = (413, "request_too_large")
    largest = image.read_bytes().ljust(1 << 20, b"\0")
    assert server.ask("/v1/ocr", largest).status == 200
    assert server.ask("/v1/ocr", largest + b"\0").error == too_large
    assert server.ask("/v1/ocr", iter([largest] * 20)).error == too_large
    assert server.ask(SPEECH, {"input": "Hi", "padding": "x" * 200_000}).error == too_large
    # These are refused with no body sent.
    assert Answer.read(server.begin("/v1/ocr", b"", 1 << 40)).error == too_large
    asking = server.begin("/v1/ocr", b"", 1 << 21, "Expect: 100-continue\r\n")
    assert Answer.read(asking).error == too_large
    server.wait_for_load()


def test_other_sites_are_kept_out(server):
    def ask(**headers):
        return server.ask(SPEECH, {"input": "Hi"}, headers)

    assert server.url.startswith("http://127.0.0.1:")
    for origin in ["https://site.example", "null", "http://127.0.0.1:1"]:
        assert ask(Origin=origin).error == (403, "origin_not_allowed")
    for host in ["site.example", "127.0.0.1.site.example", "localhost.site.example"]:
        assert ask(Host=host, Origin=f"http://{host}").error == (403, "host_not_allowed")
    assert ask(Origin=server.url).status == ask(Host="localhost:1").status == 200


@pytest.mark.parametrize("key", ["", "sesame"])
def test_a_named_origin_and_host_are_let_in(shoal, models, key):
    allowed = ["--allow-origin", "HTTPS://App.example:443/", "--allow-host", "Voice.lan:80"]
    with Server(shoal, "--model", models["kokoro"], *allowed, env={"SHOAL_API_KEY": key}) as server:
        site, other = {"Origin": "https://app.example"}, {"Origin": "http://app.example"}
        asking = {"Access-Control-Request-Headers": "authorization,x-stainless-os"}
        preflight = server.ask(SPEECH, None, site | asking, "OPTIONS")
        assert preflight.status == 200
        assert preflight.headers["Access-Control-Allow-Headers"] == "authorization,x-stainless-os"
        refused = server.ask(SPEECH, None, other | asking, "OPTIONS")
        assert refused.status == (401 if key else 403)
        assert "Access-Control-Allow-Origin" not in refused.headers

        signed = {"Authorization": f"Bearer {key}"}
        for body, status in [({"input": "Hi"}, 200), ({}, 400)]:
            answer = server.ask(SPEECH, body, site | signed)
            assert answer.status == status
            assert answer.headers["Access-Control-Allow-Origin"] == site["Origin"]
        assert server.ask("/v1/models", None, site).status == (401 if key else 200)
        assert server.ask("/v1/models", None, signed | {"Host": "voice.lan:8000"}).status == 200
        assert server.ask("/v1/models", None, {"Host": "a.voice.lan"}).status in (401, 403)
    for wrong in [["--allow-origin", "*"], ["--allow-origin", "a.example"], ["--allow-host", "*"]]:
        assert "takes one" in shoal("serve", "--port", 0, *wrong, status=2).stderr


@pytest.mark.parametrize("source", ["option", "file", "variable"])
def test_api_key(shoal, models, tmp_path, source):
    (tmp_path / "key").write_bytes(b"sesame\r\n")
    options = {"option": ["--api-key", "sesame"], "file": ["--api-key-file", tmp_path / "key"]}
    env = {"SHOAL_API_KEY": "sesame" if source == "variable" else "overruled"}
    with Server(shoal, "--model", models["kokoro"], *options.get(source, []), env=env) as server:
        assert len(server.client("sesame").models.list().data) == 1
        for wrong in ["sesam", "sesame2", "overruled"]:
            with pytest.raises(openai.AuthenticationError):
                server.client(wrong).audio.speech.create(model="tts-1", voice="ash", input="Hi")
        assert server.ask("/v1/audio/voices").error == (401, "invalid_api_key")
        assert server.ask("/health").status == server.ask("/").status == 200
        behind_proxy = {"Authorization": "Bearer sesame", "Host": "site.example"}
        assert server.ask("/v1/ocr", b"x", behind_proxy).error == (404, "model_not_found")


def test_failures_at_the_start(shoal, server, models, tmp_path):
    def message(*options, status, env=None):
        return shoal("serve", "--device", "cpu", *options, status=status, env=env).stderr

    kokoro = ["--port", 0, "--model", models["kokoro"]]
    assert "already in use" in message("--port", server.port, status=1)
    assert "API key must be" in message(*kokoro, "--api-key", "", status=2)
    assert "both be called kokoro" in message(*kokoro, *kokoro[2:], status=2)
    assert "install espeak-ng" in message(*kokoro, status=1, env={"PATH": str(tmp_path)})
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert "no model to serve" in message("--port", 0, status=1, env=offline)


def test_one_default_model_is_enough(shoal, piper):
    cache = next(folder.parent for folder in piper.parents if folder.name == "shoal")
    with Server(shoal, env={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(cache)}) as server:
        assert "ppocr-v6-small is left out" in server.notices
        assert [model.id for model in server.client().models.list()] == [piper.stem]
