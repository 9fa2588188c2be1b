"""shoal/speech, against the command."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
import speech_mocks
from spectra import mel_distance

TEXT = "The ferry leaves at 6. Bring a coat."
SAY = """
const { SpeechModel } = await load("shoal/speech");
const model = await SpeechModel.load(args.model, args.load);
return { ...(await model.say(args.text, args.options)), kind: model.device.kind };
"""


@pytest.fixture
def say(shoal, tmp_path):
    def samples_and_words(text, model, *flags, **env):
        outputs = ["-o", "a.wav", "--timestamps", "a.json", "--device", "cpu"]
        shoal("say", text, "--model", model, *outputs, *flags, cwd=tmp_path, env=env)
        return soundfile.read(tmp_path / "a.wav")[0], json.loads((tmp_path / "a.json").read_text())

    return samples_and_words


def as_stored(samples):
    return np.round(np.clip(samples, -1, 1) * 32767) / 32768


def assert_same_times(speech, samples, words):
    assert len(speech["samples"]) == len(samples)
    assert [word["text"] for word in speech["words"]] == [word["text"] for word in words]
    for edge in ["start", "end"]:
        times = [[word[edge] for word in each] for each in (speech["words"], words)]
        np.testing.assert_allclose(*times, atol=1e-3)  # the file has milliseconds


@pytest.mark.on("chromium", slow=["chromium-threads", "chromium-webgpu", "firefox", "node"])
@pytest.mark.usefixtures("voice")
def test_piper_sounds_as_the_command_does(tab, say, piper):
    speech = tab(SAY, text=TEXT, options={"timeWords": True})
    samples, words = say(TEXT, piper)
    assert speech["kind"] == ("gpu" if tab.device == "gpu" else "cpu")
    assert_same_times(speech, samples, words)
    error = np.linalg.norm(as_stored(speech["samples"]) - samples) / np.linalg.norm(samples)
    print(f"relative error {error:.2g}")
    assert error <= 1e-3


@pytest.mark.on(slow=["chromium-threads", "chromium-webgpu", "firefox"])
def test_kokoro_sounds_as_the_command_does(tab, site, say, kokoro, kokoro_voices):
    """Its vocoder reads the phases of rounding noise, so even the command's spectrum depends
    on the instruction set. That sets the scale."""
    folder, text = kokoro.parents[1], "Bring a coat."
    voices = {"voices": {"af_heart.bin": site.share(kokoro_voices / "af_heart.bin")}}
    speech = tab(SAY, model=site.share(folder), load=voices, text=text, options={"timeWords": True})
    samples, words = say(text, folder, "--voice-folder", kokoro_voices)
    other, _ = say(text, folder, "--voice-folder", kokoro_voices, SHOAL_CPU_TARGET="scalar")
    assert_same_times(speech, samples, words)
    distance = mel_distance(as_stored(speech["samples"]), samples)
    own_spread = mel_distance(other, samples)
    print(f"log-mel distance {distance:.2g}, and {own_spread:.2g} between the command's own")
    assert distance <= 2 * own_spread


@pytest.mark.parametrize(
    ("family", "options", "text"),
    [
        ("kitten", {"voice": "Luna", "speed": 1.5}, "It costs $5, **in bold**."),
        ("piper", {"language": "de"}, "Guten Morgen."),
    ],
)
def test_mock_networks_get_the_commands_inputs(tab, site, shoal, tmp_path, family, options, text):
    """Their sound encodes what they were given."""
    (folder := tmp_path / "model").mkdir()
    getattr(speech_mocks, family)(folder)
    speech = tab(SAY, model=site.share(folder), text=text, options=options)
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    shoal("say", text, "--model", folder, "-o", tmp_path / "a.wav", "--device", "cpu", *flags)
    np.testing.assert_allclose(
        speech["samples"], soundfile.read(tmp_path / "a.wav")[0], atol=2**-14
    )
    dictionaries = {Path(path).stem for path, _ in site.served if "_dict" in path}
    assert dictionaries <= {"en_dict", options.get("language", "en") + "_dict"}


@pytest.mark.on("chromium", slow=["firefox"])
@pytest.mark.usefixtures("voice")
def test_streaming_to_web_audio(tab):
    said, rendered, whole, ticks, *failures = tab(
        """
        const { SpeechModel, play } = await load("shoal/speech");
        const model = await SpeechModel.load();
        let ticks = 0;
        setInterval(() => ++ticks, 10);
        const whole = (await model.say(args.text)).samples;
        const ticksWhileSpeaking = ticks;

        // It renders once both sentences have been scheduled.
        const context = new OfflineAudioContext(1, 2 * whole.length, model.sampleRate);
        const rendering = Promise.withResolvers();
        const flush = () => void setTimeout(() => rendering.resolve(context.startRendering()));
        const speech = model.stream(args.text,
          { timeWords: true }).pipeThrough(new TransformStream({ flush }));
        const said = [];
        await play(speech, context, { onWord: ({ from, to }) =>
          said.push(args.text.slice(from, to)) });

        // If this did not stop the work, the calls after it would wait for hours.
        for await (const _ of model.stream("Hello there. ".repeat(50_000))) break;
        return [said, (await rendering.promise).getChannelData(0), whole, ticksWhileSpeaking,
          await failureOf(() => model.say("Hi", { speed: 9 })),
          await failureOf(() => model.say("Hi", { language: "nowhere" })),
          await failureOf(() =>
            play(model.stream("Hi"), context, { signal: AbortSignal.abort() }))];
        """,
        text="Look 🐟 there. It swims.",
    )
    assert sorted(word for word in " ".join(said).split() if word != "🐟") == sorted(
        ["Look", "there.", "It", "swims."]
    )
    assert rendered @ rendered == pytest.approx(whole @ whole, rel=1e-4)
    assert ticks > 0
    for failure, words in zip(failures, ["speed", "nowhere", "AbortError"], strict=True):
        assert words in failure


@pytest.mark.on(slow=["chromium-threads"])
@pytest.mark.usefixtures("voice")
def test_memory_is_level_over_200_sentences(tab, site):
    site.worker_prefix = """
    const { Memory } = WebAssembly;
    WebAssembly.Memory = function (limits) {
      const memory = new Memory(limits);
      const channel = new BroadcastChannel("memory");
      channel.onmessage = () => channel.postMessage(memory.buffer.byteLength);
      return memory;
    };
    """
    lines = (Path(__file__).parents[2] / "bench/speech_sentences.txt").read_text().splitlines()
    sizes = tab(
        """
        const model = await (await load("shoal/speech")).SpeechModel.load();
        const channel = new BroadcastChannel("memory");
        const sizes = [];
        for (let seed = 0; seed < 200; ++seed) {
          await model.say(args.lines[seed % args.lines.length], { seed });
          channel.postMessage("?");
          sizes.push(await new Promise((resolve) => { channel.onmessage =
            ({ data }) => resolve(data); }));
        }
        return sizes;
        """,
        lines=lines,
    )
    print("MiB after every 20:", [size >> 20 for size in sizes[19::20]])
    # Emscripten grows its memory by a fifth at a time.
    assert sizes[-1] <= 1.21 * sizes[len(lines) - 1]
