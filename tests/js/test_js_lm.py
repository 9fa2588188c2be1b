"""shoal/lm, against the command."""

import json

import numpy as np
import pytest

QUESTION = "What is the capital of France?"
TEXT = "".join(f"The {n} boats left at {n * 7 % 12} and came back at dusk.\n" for n in range(300))
RECIPE = {"layers": 1, "heads": 2, "width": 32, "block": 16, "batch": 4, "steps": 40}
FLAGS = [word for name, value in RECIPE.items() for word in (f"--{name}", value)]
GREEDY = ["--temperature", 0, "--device", "cpu", "--json"]


@pytest.mark.on("chromium-threads", slow=["chromium", "chromium-webgpu", "firefox", "node"])
def test_smollm2_gives_the_commands_tokens(tab, site, shoal, smollm2):
    reply, pieces, kind, aborted = tab(
        """
        const model = await (await load("shoal/lm")).LanguageModel.load(args.files);
        const messages = [{ role: "user", content: args.question }];
        const pieces = [];
        const onText = (text) => pieces.push(text);
        const reply = await model.chat(messages, { temperature: 0, maxTokens: 12, onText });
        const stop = new AbortController();
        const options = { maxTokens: 5000, signal: stop.signal, onText: () => stop.abort() };
        const aborted = await failureOf(() => model.generate("One, two,", options));
        await model.generate("It goes on after", { maxTokens: 1 });
        return [reply, pieces, model.device.kind, aborted];
        """,
        files=site.share(smollm2),
        question=QUESTION,
    )
    native = shoal("generate", smollm2, "--prompt", QUESTION, "--tokens", 12, *GREEDY)
    assert reply["text"] == "".join(pieces) == json.loads(native.stdout)["text"]
    assert "Paris" in reply["text"]
    assert kind == ("gpu" if tab.device == "gpu" else "cpu")
    assert aborted.startswith("AbortError")


TRAIN = """
const { LanguageModel, Training } = await load("shoal/lm");
const losses = [];
const record = ({ loss }) => loss === undefined || losses.push(loss);
"""


def losses_in(folder):
    return np.genfromtxt(folder / "metrics.csv", delimiter=",", names=True)["loss"]


@pytest.fixture
def train(shoal, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    return lambda *more: shoal("train", "text.txt", "--device", "cpu", *more, cwd=tmp_path)


@pytest.mark.on("chromium", slow=["chromium-webgpu", "firefox", "firefox-webgpu", "node"])
def test_a_paused_run_learns_and_the_command_takes_it_over(tab, shoal, train, tmp_path):
    paused, losses, files, text = tab(
        TRAIN
        + """
        const training = new Training(args.text, { ...args.recipe, learningRate: 0.01 });
        const onProgress = (now) => record(now) && now.step === 5 && training.pause();
        const paused = await training.run({ onProgress });
        await training.run({ onProgress: record });
        const files = await training.checkpoint();
        const model = await LanguageModel.load(files);
        const { text } = await model.generate("The ", { temperature: 0, maxTokens: 10 });
        return [paused.step, losses, files, text];
        """,
        text=TEXT,
        recipe=RECIPE,
    )
    assert paused >= 5
    assert len(losses) == RECIPE["steps"]
    assert np.mean(losses[-5:]) < 0.7 * losses[0]

    (tmp_path / "run").mkdir()
    for name, contents in files.items():
        (tmp_path / "run" / name).write_bytes(contents)
    native = shoal("generate", tmp_path / "run", "--prompt", "The ", "--tokens", 10, *GREEDY)
    assert json.loads(native.stdout)["text"].endswith(text)
    train("-o", "run", "--resume", "--steps", 45)
    assert losses_in(tmp_path / "run")[40:].mean() < 0.7 * losses[0]


def test_it_takes_over_the_commands_run(tab, site, train, tmp_path):
    train("-o", "run", *FLAGS, "--lr", 0.01)
    losses, other_text = tab(
        TRAIN
        + """
        const entries = Object.entries(args.files).map(async ([name, url]) =>
          [name, await bytesAt(url)]);
        const checkpoint = Object.fromEntries(await Promise.all(entries));
        await new Training(args.text, { checkpoint, steps: 45 }).run({ onProgress: record });
        return [losses, await failureOf(() =>
          new Training(args.text.slice(9), { checkpoint }).run())];
        """,
        text=TEXT,
        files=site.share(tmp_path / "run"),
    )
    train("-o", "run", "--resume", "--steps", 45)
    np.testing.assert_allclose(losses, losses_in(tmp_path / "run")[40:], rtol=1e-3)
    assert "began with other text" in other_text


def test_a_model_too_large_for_the_tab_is_refused(tab):
    failure = tab(
        TRAIN + "return failureOf(() => new Training(args.text, args.recipe).run());",
        text=TEXT,
        recipe={"layers": 48, "heads": 16, "width": 2048},
    )
    assert "the model is too large" in failure and "there are 4.3 GB" in failure
