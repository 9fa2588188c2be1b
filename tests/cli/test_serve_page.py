"""The server's page, used in Chromium as a person would."""

import signal

import numpy as np
import ocr_pages as pages
import pytest
import speech_mocks as mocks
from browser import Browser
from chat_models import ChatModel
from pdf_files import sheet, tool, typeset
from servers import Server, wait_until

MARKUP = pages.block(["<img src=x onerror=alert(1)>", '<b>Fish & "chips"</b>'], 28, pages.MONO)


@pytest.fixture(scope="module")
def voice(tmp_path_factory):
    return mocks.piper(tmp_path_factory.mktemp("piper"))


@pytest.fixture(scope="module")
def server(shoal, voice, ppocr_v6, tmp_path_factory):
    # Its replies are random, so the template shows that it was sent the whole chat.
    counting = "{{ raise_exception(messages | map(attribute='role') | join(' ')) if messages[1] }}a"
    chat = ChatModel(tmp_path_factory.mktemp("chat"), template=counting)
    models = ("--model", voice, "--ocr-model", ppocr_v6, "--chat-model", chat.folder)
    with Server(shoal, *models, "--api-key", "sesame", "--max-upload", 1) as running:
        yield running


@pytest.fixture
def browser(tmp_path):
    browser = Browser(tmp_path / "profile")
    try:
        browser.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
        browser.call("Page.enable")
        shorthand = "$ = (css) => document.querySelector(css);"
        shorthand += "texts = (css) => [...document.querySelectorAll(css)].map(e => e.textContent)"
        browser.call("Page.addScriptToEvaluateOnNewDocument", source=shorthand)
        yield browser
        browser.save_screenshot(tmp_path / "page.png")
    finally:
        browser.close()


@pytest.fixture
def page(server, browser):
    browser.call("Page.navigate", url=server.url)
    browser.type("#key", "sesame")
    browser.press("Enter")
    browser.wait_for("$('#login').hidden")
    return browser


def shows(page, selector, expected):
    page.wait_for(f"texts({selector!r}).some(text => text.includes({expected!r}))")


def downloaded(path):
    wait_until(path.exists)
    return path


def test_a_missing_key_and_a_wrong_one(server, browser):
    browser.call("Page.navigate", url=server.url)
    browser.wait_for("document.activeElement?.id === 'key'")
    shows(browser, "#status:not(.error)", "needs its API key")
    for wrong in ["sesam", "sésame…"]:
        browser.value("$('#status').textContent = ''")
        browser.type("#key", wrong)
        browser.press("Enter")
        shows(browser, "#status.error", "key is wrong")
    browser.type("#key", " sesame ")
    browser.press("Enter")
    browser.wait_for("$('#login').hidden")
    assert browser.value("texts('[role=status]').join('')") == ""


def test_a_long_text_is_spoken_whole(shoal, voice, page, tmp_path):
    text = "The <b>ferry</b> / left the harbour. " + "Dr. Lee waved at the people. " * 345
    assert len(text) > 10_000
    page.type("#text", text)
    page.value("$('#speed').value = '2'")
    page.click("#speak")
    page.wait_for("$('#progress').value > 0 && !$('#save').disabled")
    page.click("#save")
    heard, rate = mocks.read_wav(downloaded(tmp_path / "The-b-ferry-b-left-the.wav"))
    options = ["--speed", 2, "--sample-rate", rate, "--device", "cpu", "-o", tmp_path / "said.wav"]
    shoal("say", text, "--model", voice, *options)
    # Each of the three requests is resampled alone.
    assert len(heard) == pytest.approx(len(mocks.read_wav(tmp_path / "said.wav")[0]), abs=3)
    assert np.abs(heard).max() > 0

    page.click("#pause")
    shows(page, "#pause", "Resume")
    page.click("#stop")
    page.wait_for("$('#progress').hidden && $('#audio').duration > 0")
    assert page.value("$('#audio').duration") == pytest.approx(len(heard) / rate, abs=0.01)


def test_an_error_leaves_no_old_audio(shoal, voice, browser):
    with Server(shoal, "--model", voice) as server:
        browser.call("Page.navigate", url=server.url)
        browser.type("#text", "---")
        assert browser.value("$('#chat').hidden && $('#ocr').hidden")
        browser.click("#speak")
        shows(browser, "#speech-status", "no words")
        browser.type("#text", "Hello")
        browser.click("#speak")
        browser.wait_for("!$('#audio').hidden")
        server.signal(signal.SIGTERM)
        server.report()
    browser.click("#speak")
    shows(browser, "#speech-status.error", "is still running")
    assert browser.value("$('#audio').hidden && $('#save').disabled")


def test_reading_several_files(page, tmp_path):
    (image,) = pages.save_all({"<i>menu": MARKUP.image}, tmp_path)
    (tmp_path / "notes.txt").write_text("no image")
    (tmp_path / "large.png").write_bytes(bytes(3 << 19))
    page.drop("#drop", tmp_path / "notes.txt", tmp_path / "large.png", image)
    shows(page, "h3", "<i>menu.png")
    wrong, large = page.value("texts('#files .error')")
    assert wrong.startswith("notes.txt: cannot decode it")
    assert "large.png is 1.5 MiB, and the limit is 1 MiB" in large and "--max-upload" in large
    assert page.value("texts('#files pre')") == [MARKUP.text]
    assert page.value("texts('img, b, i').length") == 0
    assert page.value("texts('#files image').length") == 1
    assert page.value("texts('polygon')") == MARKUP.text.split()
    first = page.value("(({x, y}) => [x, y])($('polygon').getBBox())")
    assert first == pytest.approx([30, 30], abs=10)  # the margin

    page.click(".pdf")
    searchable = downloaded(tmp_path / "_i_menu-searchable.pdf")
    assert tool("pdftotext", searchable, "-").decode().split() == MARKUP.text.split()


def test_a_pdf_after_a_failure(server, page, tmp_path):
    pdf = tmp_path / "two.pdf"
    pdf.write_bytes(b"%PDF-1.4")
    page.choose("#file", pdf)
    shows(page, "#files .error", "two.pdf")
    assert page.value("$('#file').value") == ""  # else the same choice would fire no event
    pdf.write_bytes(typeset(sheet("First page"), sheet("Second page")))
    page.choose("#file", pdf)
    shows(page, "h4", "Page 2 of 2")
    words = ["First", "page", "Second", "page"]
    assert page.value("texts('svg text')") == words

    permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
    page.call("Browser.grantPermissions", permissions=permissions, origin=server.url)
    page.call("Emulation.setFocusEmulationEnabled", enabled=True)
    page.click(".copy")
    shows(page, "#files p", "Copied")
    assert page.value("navigator.clipboard.readText()") == "First page\n\nSecond page"
    page.value("getSelection().setBaseAndExtent($('h4'), 0, $('pre:last-child'), 1)")
    page.call("Input.dispatchKeyEvent", type="keyDown", commands=["copy"])
    assert page.value("navigator.clipboard.readText()").split() == words


def test_pasted_text_wins_over_its_picture(page):
    def paste_is_taken(text):
        return page.value(f"""{{
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File(['x'], 'image.png'));
            clipboardData.setData('text/plain', {text!r});
            const options = {{clipboardData, bubbles: true, cancelable: true}};
            !$('#text').dispatchEvent(new ClipboardEvent('paste', options));
        }}""")

    assert not paste_is_taken("Some words")
    assert page.value("texts('#ocr-status, h3').join('')") == ""
    assert paste_is_taken("")
    shows(page, "h3", "image.png")


def test_chatting_and_speaking_by_keyboard(page):
    assert page.value("document.activeElement.id") == "message"
    page.call("Input.insertText", text="<i>Hello</i>")
    page.press("Enter", shift=True)
    page.press("Enter")
    page.wait_for("$('#turns').children.length === 2 && $('#chat-stop').disabled")
    assert page.value("texts('.user')") == ["<i>Hello</i>\n"]
    page.call("Input.insertText", text="Again")
    page.press("Enter")
    shows(page, "#chat-status.error", "user assistant user")
    assert page.value("$('#message').value") == "Again"

    def tab():
        page.press("Tab")
        return page.value("document.activeElement.id")

    assert [tab(), tab()] == ["send", "new-chat"]
    page.press("Enter")
    assert page.value("texts('#turns p')") == []
    assert [tab() for _ in range(3)] == ["send", "new-chat", "text"]
    page.call("Input.insertText", text="Hello")
    assert [tab() for _ in range(3)] == ["voice", "speed", "speak"]
    page.press("Enter")
    page.wait_for("!$('#audio').hidden")
    assert tab() == "save"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone(page, tmp_path, scheme):
    phone = {"width": 320, "height": 1400, "deviceScaleFactor": 1, "mobile": True}
    page.call("Emulation.setDeviceMetricsOverride", **phone)
    page.call(
        "Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
    )
    (tmp_path / ("long" * 30)).write_text("no image")
    (tmp_path / "a.pdf").write_bytes(typeset(sheet("One"), sheet("Two")))
    page.choose("#file", tmp_path / ("long" * 30), tmp_path / "a.pdf")
    shows(page, "h4", "Page 2")
    assert page.value("document.documentElement.scrollWidth") == 320

    def luminance(colour):
        levels = np.array(colour[4:-1].split(","), float) / 255
        linear = np.where(levels < 0.04, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    page.value("document.body.style.background = 'Canvas'")
    paper = luminance(page.value("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.1) == (scheme == "dark")
    for selector in [".error", "pre", ".copy"]:
        ink = luminance(page.value(f"getComputedStyle($({selector!r})).color"))
        assert max(ink / paper, paper / ink) >= 4.5, selector  # WCAG's least contrast for text
