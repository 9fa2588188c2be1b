"""Markdown, HTML, EPUB and PDF as `shoal say` reads them; their chapters; and resuming."""

import json
import os
import pty
import re
import signal
import subprocess
import zipfile

import av
import numpy as np
import ocr_pages
import pytest
import speech_mocks
from pdf_files import typeset
from servers import wait_until

MARKDOWN = {
    "Before <!-- a note. With\ntwo lines --> after": "Before after.",
    "<!--\nHidden. Really\n\nhidden > this.\n-->\nShown": "Shown.",
    "One <!-- a -- b --> two": "One two.",
    "<!-- never closed\n\nStill read": "never closed.\nStill read.",
    '<p align="center">\n<img src="a.png"\n alt="Logo" width=9>\n<b>Big</b> fish</p>': "Big fish.",
    'A <img src="a.png" alt="B. C">, <a href="b">link</a>': "A, link.",
    "It&rsquo;s &#72;ot &amp; dry&hellip;": "It's Hot and dry…",
    "<div>It&rsquo;s\nhot</div><script>\nlet a;\n\nlet b;</script>": "It's hot.",
    "See [the guide][g] and [more][].\n\n[g]: https://a.org 'Title'": "See the guide and more.",
    "[![Build][badge]][ci] Ready\n\n[badge]: b.svg\n[ci]: /ci": "Build Ready.",
    '[One. Two](a.md "Three. Four") five': "One.\nTwo five.",
    "![Cat](data:image/png;base64," + "A" * 100_000 + ") naps": "Cat naps.",
    "---\ntitle: A. B\ntags:\n  - c\n\ndraft: true\n---\nText": "Text.",
    '+++\ntitle = "A"\n+++\nText': "Text.",
    "---\nJust some prose.\n---\nText": "Just some prose.\nText.",
    "Title\n=====\nText ##\n## Next ##": "Title.\nText.\nNext.",
    "1. Mix\n   - well\n2. Bake\n\n   slowly\n3. Eat": (
        "one, Mix.\nwell.\ntwo, Bake.\nslowly.\nthree, Eat."
    ),
    '## Title {#top}\nA <Chart of="x" /> b': "Title.\nA b.",
    "- [x] done\n- [ ] ~~not~~ yet": "done.\nnot yet.",
    "a | b\n---|---\nc | d": "a, b.\nc, d.",
    "```sh title=x\nmake\n\n# all\n```\nDone": "make.\nall.\nDone.",
    "Fact[^a] here.\n\n[^a]: Source": "Fact here.\nSource.",
    '<sup>\nUse it under <a href="a">these terms</a>\n</sup>': "Use it under these terms.",
    "10<sup>2</sup> on the 1<sup>st</sup>": "ten squared on the first.",
    # Plain text that only looks like markup.
    "[Ann]: Hello\n\n[Bo]: Hi.": "Ann: Hello.\nBo: Hi.",
    "Type <your name> or a[i][j]": "Type your name or a i j.",
    "A scene\n\n~~~\n\nThe next\none": "A scene.\nThe next one.",
    "    An indented\n    paragraph": "An indented paragraph.",
}

PAGE = """<!DOCTYPE html><html><head><title>Tab</title><style>p { top: 0 }</style></head><body>
<nav><a href="/">Home</a></nav><div>Cookies</div><main><h1>Café<a class="headerlink">¶</a></h1>
<p>It&rsquo;s <em>very</em>

good<sup><a href="#n">1</a></sup>.<span hidden>No</span><img alt="Photo"><!-- no -->
<p>Use &lt;b&gt; and [a](b)<script>no()</script>
<ol start=3><li>Mix<li>Bake</ol><table><tr><td>Tea<td>Milk</table></main>"""
PAGE_READ = "Café.\nIt's very good.\nUse b and a b.\nthree, Mix.\nfour, Bake.\nTea, Milk.\n"

TITLES = ["Opening", "One & all", "Part 2 Zwei: ../Süß"]
BOOK = (
    "By someone.\n\n# One &amp; all\n\nFirst here.\n\n## Aside\n\n# Part 2\n# Zwei: ../Süß\n\nLast."
)


@pytest.fixture
def read(shoal):
    return lambda path, *more, **options: shoal("say", "--dry-run", "-f", path, *more, **options)


@pytest.fixture
def say(tmp_path):
    return ["say", "--device", "cpu", "--model", speech_mocks.piper(tmp_path / "piper")]


def saved(path, contents):
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def chapters_in(path):
    with av.open(path) as file:
        return [
            (c["metadata"]["title"], float(c["start"] * c["time_base"])) for c in file.chapters()
        ]


def samples_in(path):
    with av.open(path) as file:
        return np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])


def epub(path, version=3, **changes):
    def page(body):
        return f'<?xml version="1.0"?><html><head><title/></head><body>{body}</body></html>'

    links = {"First": "text/b%20b.xhtml", "Second": "text/a.xhtml", "Third": "text/a.xhtml#c"}
    items = "".join(f'<li><a href="{to}"> <b>{name}</b></a></li>' for name, to in links.items())
    points = "".join(
        f'<navPoint><navLabel><text>{name}</text></navLabel><content src="{to}"/></navPoint>'
        for name, to in links.items()
    )
    kind = 'properties="nav"' if version == 3 else 'media-type="application/x-dtbncx+xml"'
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
        "book/all.opf": f"""<opf:package><opf:item id="a" href="text/a.xhtml"/>
            <opf:item id="b" href="text/b%20b.xhtml"/><opf:item id="toc" href="toc" {kind}/>
            <opf:itemref idref="b"/><opf:itemref idref="toc" linear="no"/><opf:itemref idref="a"/>
            <opf:itemref idref="a"/></opf:package>""",
        "book/toc": page(f'<nav epub:type="toc"><ol>{items}</ol></nav>')
        if version == 3
        else f"<ncx><navMap>{points}</navMap></ncx>",
        "book/text/a.xhtml": page('<p>Then more.</p><a id="c"/><p>The end.</p>'),
        "book/text/b b.xhtml": page('<p>It be<span epub:type="pagebreak">7</span>gins.</p>'),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (files | changes).items():
            if text is not None:
                archive.writestr(name, text)
    return path


@pytest.mark.parametrize("text", MARKDOWN, ids=lambda text: text[:24])
def test_markdown(read, tmp_path, text):
    assert read("-", input=text).stdout == MARKDOWN[text] + "\n"
    windows = saved(tmp_path / "a.md", "\ufeff" + text.replace("\n", "\r\n") + "\r\n")
    assert read(windows).stdout == MARKDOWN[text] + "\n"


def test_signs_are_not_taken_for_marks(read):
    assert re.search("two.*three and four.*five", read("-", input="2*3 and 4*5").stdout)
    assert "twenty" not in read("-", input="2*3 and 4*5").stdout
    assert re.search("b and c.* d", read("-", input="If a<b and c>d").stdout)


@pytest.mark.parametrize("form", ["{}", "> {}", "- {}", "```\n{}\n```", "<p>{}</p>"])
def test_a_long_block_loses_nothing(read, form):
    sentences = [f"The {'ab'[i % 2]}{'c' * (i % 9)}e is here." for i in range(1500)]
    assert read("-", input=form.format(" ".join(sentences))).stdout.splitlines() == sentences


@pytest.mark.parametrize(
    "start", ["**First this. ", "---\na: b\n---\n# First this\nSo ", "- [First](a) this. "]
)
def test_markdown_is_heard_as_it_arrives(shoal, say, start):
    first = shoal(*say, "First this.", "-o", "-", text=False).stdout
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["timeout", "120", shoal.path, *say, "-o", "-"], **pipes) as process:
        process.stdin.write(start.encode())
        process.stdin.flush()
        assert process.stdout.read(len(first)) == first
        process.communicate()


def test_timestamps_have_no_marks(shoal, say, tmp_path):
    text = "_Très bien. So_ **it&rsquo;s** [here](a.md) `now`\n\n<p>Fish &amp; chips</p>"
    words = json.loads(shoal(*say, text, "-o", "/dev/null", "--timestamps", "-").stdout)
    assert " ".join(word["text"] for word in words) == "Très bien. So it’s here now Fish & chips"
    written = " ".join(text[word["offset"] :][: word["length"]] for word in words)
    assert written == "Très bien. So it&rsquo;s here now Fish &amp; chips"


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.HTML", "utf-8-sig"), ("a.htm", "utf-16"), ("a", "cp1252")]
)
def test_html(read, tmp_path, name, encoding):
    assert read(saved(tmp_path / name, PAGE.encode(encoding))).stdout == PAGE_READ


def test_html_in_the_encoding_that_it_names(read, tmp_path):
    page = saved(tmp_path / "a.html", '<meta charset="koi8-r"><p>Привет'.encode("koi8-r"))
    assert read(page, "--language", "ru").stdout == "Привет.\n"


@pytest.mark.parametrize("version", [2, 3])
def test_epub(shoal, say, read, tmp_path, version):
    book = epub(tmp_path / "a.EPUB", version)
    assert read(book).stdout == "It begins.\nThen more.\nThe end.\n"
    shoal(*say, "-f", book, "-o", tmp_path / "a.flac")
    assert [title for title, _ in chapters_in(tmp_path / "a.flac")] == ["First", "Second", "Third"]


def test_documents_that_cannot_be_read(read, tmp_path):
    book = tmp_path / "a.epub"
    lock = '<encryption><enc:CipherReference URI="book/text/a.xhtml"/></encryption>'
    assert "DRM" in read(epub(book, **{"META-INF/encryption.xml": lock}), status=3).stderr
    assert "lacks book/text/a" in read(epub(book, **{"book/text/a.xhtml": None}), status=1).stderr
    huge = epub(book, **{"book/text/a.xhtml": " " * (33 << 20)})
    assert "past the limit" in read(huge, status=3).stderr
    assert "a.epub: it is not an" in read(saved(book, book.read_bytes()[:300]), status=1).stderr
    assert "save it as" in read(saved(tmp_path / "a.docx", b"PK\3\4"), status=3).stderr
    assert "a.pdf" in read(saved(tmp_path / "a.pdf", "%PDF-1.4"), status=1).stderr


def test_a_pdfs_own_text_needs_no_model(read, tmp_path):
    def sheet(number, text):
        rows = [(280, "A Running Head"), (200, text), (20, number)]
        content = "".join(f"BT /F 12 Tf 20 {y} Td ({row}) Tj ET\n" for y, row in rows)
        return "/MediaBox [0 0 200 300]", content

    texts = ["A sentence goes", "over the page.", "Then it ends."]
    pdf = saved(tmp_path / "a.pdf", typeset(*(sheet(*page) for page in enumerate(texts, 1))))
    done = read(pdf, env={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)})
    assert (done.stdout, done.stderr) == ("A sentence goes over the page.\nThen it ends.\n", "")


def test_a_scanned_pdf(read, ppocr_v6, tmp_path):
    scan = tmp_path / "scan.pdf"
    ocr_pages.block(["Room 12 is closed today."], size=26).image.save(scan, resolution=150)
    assert read(scan, "--ocr-model", ppocr_v6).stdout == "Room twelve is closed today.\n"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert "--ocr-model" in read(scan, env=offline, status=1).stderr


@pytest.mark.parametrize("name", ["wav", "flac", "opus", "mp3"])
def test_chapter_marks(shoal, say, tmp_path, name):
    marked, plain = tmp_path / f"a.{name}", tmp_path / f"b.{name}"
    words = json.loads(shoal(*say, BOOK, "-o", marked, "--timestamps", "-").stdout)
    titles, starts = zip(*chapters_in(marked), strict=True)
    assert list(titles) == TITLES
    for start, first in zip(starts[1:], ["One", "Part"], strict=True):
        at = [word["text"] for word in words].index(first)
        assert words[at - 1]["end"] <= start <= words[at]["start"]
    shoal(*say, "-o", plain, input=BOOK)
    assert chapters_in(plain) == []
    np.testing.assert_array_equal(samples_in(marked), samples_in(plain))


def test_chapters_of_plain_text(shoal, say, tmp_path):
    contents = "CHAPTER I. Down\n\nCHAPTER II. Up\n\n"
    body = "Chapter 2 tells more of it than this does.\n\n"
    text = f"A Tale\n\n{contents}{body}CHAPTER I.\nDown\n\n{body}CHAPTER II.\nUp\n\n{body}"
    shoal(*say, text, "-o", tmp_path / "a.flac")
    titles = [title for title, _ in chapters_in(tmp_path / "a.flac")]
    assert titles == ["Opening", "CHAPTER I. Down", "CHAPTER II. Up"]


def test_a_file_for_each_chapter(shoal, say, tmp_path):
    shoal(*say, BOOK, "-o", tmp_path / "whole.wav")
    split = ["--split-chapters", "-o", tmp_path / "a.wav", "--timestamps", tmp_path / "a.json"]
    shoal(*say, BOOK, *split)
    files = sorted(tmp_path.glob("a*.wav"))
    assert [file.stem for file in files] == ["a-01-Opening", "a-02-One-all", "a-03-Part-2-Zwei-Süß"]
    joined = np.concatenate([samples_in(file) for file in files])
    np.testing.assert_array_equal(joined, samples_in(tmp_path / "whole.wav"))
    first = json.loads(files[2].with_suffix(".json").read_text())[0]
    assert first["text"] == "Part" and 0 < first["start"] < 0.5
    assert "no chapters" in shoal(*say, "Hello", *split, status=1).stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_book_resumes(shoal, say, tmp_path, ending):
    book = saved(tmp_path / "book.md", f"# Part\n\n{'Some more words are here. ' * 100}\n\n" * 4)

    def command(name):
        outputs = ["-o", tmp_path / f"{name}.wav", "--timestamps", tmp_path / f"{name}.srt"]
        return [*say, "-f", book, *outputs, "--json"]

    shoal(*command("whole"))
    with subprocess.Popen([shoal.path, *command("a")], stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: any(f.stat().st_size > 200_000 for f in tmp_path.glob("a.*.resume")))
        process.send_signal(ending)
    (journal,) = tmp_path.glob("a.*")
    kept = journal.read_bytes()[:-5]  # as if it died while writing

    assert json.loads(shoal(*command("a"), "--speed", 4).stdout)["resumed_chunks"] == 0
    journal.write_bytes(kept)
    resumed = shoal(*command("a"))
    report = json.loads(resumed.stdout)
    assert "resuming" in resumed.stderr and 0 < report["resumed_chunks"] < report["chunks"] == 404
    for extension in ["wav", "srt"]:
        whole = (tmp_path / f"whole.{extension}").read_bytes()
        assert (tmp_path / f"a.{extension}").read_bytes() == whole
    assert not list(tmp_path.glob("*.resume"))


def test_the_time_left_is_shown(shoal, say, tmp_path):
    screen, terminal = pty.openpty()
    options = {"capture_output": False, "stderr": terminal}
    shoal(*say, "One two. Three four. Five.", "-o", tmp_path / "a.wav", **options)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as file:
        assert re.search(rb"of audio, \d+:\d\d left", file.read(4096))
