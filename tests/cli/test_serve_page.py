"""The server's page, used in Chromium as a person would."""

import ocr_pages as pages
import pytest
import speech_mocks as mocks
from browser import Browser
from chat_models import ChatModel
from servers import Server

MARKUP = pages.block(["<img src=x onerror=alert(1)>", '<b>Fish & "chips"</b>'], 28, pages.MONO)


@pytest.fixture(scope="module")
def server(shoal, piper, ppocr_v6, tmp_path_factory):
    # Its replies are random, so the template shows that it was sent the whole chat.
    counting = "{{ raise_exception(messages | map(attribute='role') | join(' ')) if messages[1] }}a"
    chat = ChatModel(tmp_path_factory.mktemp("chat"), template=counting)
    models = ("--model", piper, "--ocr-model", ppocr_v6, "--chat-model", chat.folder)
    with Server(shoal, *models, "--api-key", "sesame") as running:
        yield running


@pytest.fixture
def page(server, tmp_path):
    browser = Browser(tmp_path / "profile")
    try:
        browser.call("Page.navigate", url=server.url)
        browser.type("#key", "sesame")
        browser.click("#login button")
        yield browser
        browser.save_screenshot(tmp_path / "page.png")
    finally:
        browser.close()


def status(page, name, expected):
    page.wait_for(f"$('{name}-status').textContent.includes({expected!r})")


def test_hearing_a_text_and_reading_an_image(shoal, piper, page, tmp_path):
    text = "The ferry left the harbour."
    page.type("#text", text)
    page.click("#speak")
    page.wait_for("$('audio').ended")
    shoal("say", text, "--model", piper, "--device", "cpu", "-o", tmp_path / "said.wav")
    samples, rate = mocks.read_wav(tmp_path / "said.wav")
    # MP3 pads its ends.
    assert page.value("$('audio').played.end(0)") == pytest.approx(len(samples) / rate, abs=0.15)

    (image,) = pages.save_all({"<i>menu": MARKUP.image}, tmp_path)
    page.drop("#drop", image)
    status(page, "ocr", "<i>menu.png")
    assert page.value("document.querySelector('#pages pre').innerText") == MARKUP.text
    assert page.value("document.querySelectorAll('img, b, i').length") == 0
    assert page.value("document.querySelectorAll('#pages image').length") == 1
    boxes = "[...document.querySelectorAll('polygon')]"
    assert page.value(f"{boxes}.map(box => box.textContent)") == MARKUP.text.split()
    first = page.value(f"(({{x, y}}) => [x, y])({boxes}[0].getBBox())")
    assert first == pytest.approx([30, 30], abs=10)  # the margin


def test_errors_and_a_pdf(page, tmp_path):
    (tmp_path / "notes.txt").write_text("no image")
    page.drop("#drop", tmp_path / "notes.txt")
    status(page, "ocr", "cannot decode it")

    MARKUP.image.save(tmp_path / "scan.pdf", resolution=300, quality=95)
    page.drop("#drop", tmp_path / "scan.pdf")
    status(page, "ocr", "scan.pdf")
    lettered = page.value("[...document.querySelectorAll('svg text')].map(t => t.textContent)")
    assert lettered == MARKUP.text.split()
    assert page.value("document.querySelectorAll('img, b, image').length") == 0


def test_chatting(page):
    page.type("#message", "<i>Hello</i>")
    page.click("#send")
    page.wait_for("$('turns').children.length === 2 && $('chat-status').textContent === ''")
    assert page.value("$('turns').firstChild.textContent") == "<i>Hello</i>"
    page.type("#message", "Again")
    page.click("#send")
    status(page, "chat", "user assistant user")
