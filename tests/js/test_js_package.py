"""The packed file: its sizes, its types, a bundler's build of it, and the demo."""

import gzip
import subprocess

import pytest
from web_pages import JS


def gzipped_megabytes(site):
    files = {path: body for path, body in site.served if "/shoal/dist/" in path}
    print({path.rsplit("/")[-1]: len(gzip.compress(body)) for path, body in files.items()})
    return sum(len(gzip.compress(body)) for body in files.values()) / 1e6


@pytest.mark.on("chromium", "chromium-threads")
def test_onnx_is_small(tab, site, ppocr_v4):
    model = site.share(ppocr_v4 / "ch_ppocr_mobile_v2.0_cls_infer.onnx")
    tab("await (await load('shoal/onnx')).InferenceSession.create(args.model);", model=model)
    assert 0.5 < gzipped_megabytes(site) <= 1.5


@pytest.mark.on("chromium-threads")
@pytest.mark.usefixtures("voice")
def test_english_speech_is_small(tab, site):
    tab("await (await (await load('shoal/speech')).SpeechModel.load()).say('Hi');")
    assert 1 < gzipped_megabytes(site) <= 2.5


PROGRAM = """
import * as sh from "shoal";
import { SpeechModel } from "shoal/speech";

sh.configure({ hubEndpoint: location.origin, threads: 2 });
const work = async (): Promise<number[]> => {
  const { samples } = await (await SpeechModel.load()).say("Hi");
  return [await sh.sum(sh.arange(0, 5)).item(), (await sh.currentDevice()).threads, samples.length];
};
Object.assign(globalThis, { result: work() });
"""


@pytest.mark.on("chromium-threads", slow=["chromium"])
@pytest.mark.usefixtures("voice")
def test_a_vite_build_with_no_configuration(tab, site, project):
    (app := project / "app").mkdir(exist_ok=True)
    (app / "index.html").write_text('<script type="module" src="main.ts"></script>')
    (app / "main.ts").write_text(PROGRAM)
    tools = JS / "node_modules/.bin"
    check = ["--noEmit", "--strict", "--module", "preserve", "--target", "es2022", "main.ts"]
    subprocess.run([tools / "tsc", *check], cwd=app, check=True)
    subprocess.run(
        [tools / "vite", "build", "--logLevel", "warn", "--base", "./", "--outDir", "out"],
        cwd=app,
        check=True,
    )
    total, threads, samples = tab("return result;", visit={"page": "app/out/index.html"})
    assert (total, threads) == (10, 2 if site.is_isolated else 1)
    assert samples > 2000
    assert not any("node_modules" in path for path, _ in site.served)


DEMO = """
await load("shoal");
location.hash = args.panel;
const panel = document.getElementById(`${args.panel}-panel`);
const until = async (isDone) =>
  { while (!isDone()) await new Promise((wake) => setTimeout(wake, 20)); };
await until(() => !panel.hidden);
for (const [name, value] of Object.entries(args.fields)) {
  const field = panel.querySelector(`[name=${name}]`);
  const picked = new DataTransfer();
  if (field.type !== "file") field.value = value;
  else for (const file in value) picked.items.add(new File([await bytesAt(value[file])], file));
  field.files = picked.files;
}
const button = panel.querySelector("button");
button.click();
await until(() => !button.disabled);
const result = panel.querySelector(".result, .messages");
return [panel.querySelector("[role=status]").textContent,
  result?.textContent, !!result?.querySelector("b")];
"""


@pytest.fixture
def demo(tab, tmp_path):
    def use(panel, **fields):
        visit = {"page": "demo/index.html", "screenshot": tmp_path / f"{panel}.png"}
        status, result, has_markup = tab(DEMO, visit=visit, panel=panel, fields=fields)
        assert not has_markup
        return status, result

    return use


@pytest.mark.usefixtures("voice")
def test_the_demo_speaks(demo):
    assert demo("speak", text="Hi <b>you</b>") == (
        "Spoken on WebAssembly, 1 thread.",
        "Hi <b>you</b>",
    )


def test_the_demo_draws_a_spectrogram(demo):
    assert demo("spectrogram")[0].startswith("4.0 s from 0 to 8 kHz")


def test_the_demo_trains(demo):
    status, sample = demo("train", steps=100)
    assert status.endswith("for 100 steps.")
    assert len(sample) == 240


@pytest.mark.slow
def test_the_demo_reads(demo, site, ppocr_v6):
    assert "Keep the slipway clear." in demo("read", model=site.share(ppocr_v6))[1]


@pytest.mark.slow
def test_the_demo_chats(demo, site, smollm2):
    files = {file.name: file.read_bytes() for file in smollm2.iterdir() if file.is_file()}
    site.repositories["HuggingFaceTB/SmolLM2-135M-Instruct"] = files
    status, text = demo("chat", message="Name the capital of <b>France</b> in one word.")
    assert status.startswith("Answered on")
    assert text.startswith("Name the capital of <b>France</b> in one word.")
