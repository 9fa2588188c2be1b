"""shoal/ocr, against the command."""

import numpy as np
import pytest
from ocr_pages import block, read

LINES = ["The ferry leaves at 6:45.", "Bring a warm coat."]


@pytest.fixture
def image(tmp_path):
    block(LINES).image.save(tmp_path / "page.png")
    return tmp_path / "page.png"


@pytest.mark.on("chromium-threads", slow=["chromium", "chromium-webgpu", "firefox"])
def test_it_reads_what_the_command_reads(tab, site, shoal, ppocr_v6, image):
    page = tab(
        """
        const reader = await (await load("shoal/ocr")).Reader.load(args.files);
        return reader.read(await (await fetch(args.image)).blob());
        """,
        files=site.share(ppocr_v6),
        image=site.share(image),
    )
    (native,) = read(shoal, ppocr_v6, image)["results"]
    assert [line["text"] for line in page["lines"]] == LINES
    assert [line["text"] for line in native["lines"]] == LINES
    boxes = [[[point["x"], point["y"]] for point in line["box"]] for line in page["lines"]]
    np.testing.assert_allclose(boxes, [line["box"] for line in native["lines"]], atol=1)


@pytest.mark.on("chromium-threads", slow=["firefox"])
def test_each_kind_of_image(tab, site, ppocr_v4, image):
    *texts, failure = tab(
        """
        const files = Object.entries(args.files).map(async ([name, url]) =>
          new File([await bytesAt(url)], name));
        const reader = await (await load("shoal/ocr")).Reader.load(await Promise.all(files));
        const image = Object.assign(new Image(), { src: args.image });
        await image.decode();
        const { width, height } = image;
        const canvas = Object.assign(document.createElement("canvas"), { width, height });
        canvas.getContext("2d").drawImage(image, 0, 0);
        const frame = new VideoFrame(canvas, { timestamp: 0 });
        const pixels = canvas.getContext("2d").getImageData(0, 0, width, height);
        const pages = await Promise.all([image, canvas, frame, pixels].map((each) =>
          reader.read(each)));
        frame.close();
        return [...pages.map(({ text }) =>
          text), await failureOf(() => reader.read(new Blob(["no"])))];
        """,
        files=site.share(ppocr_v4),
        image=site.share(image),
    )
    assert [text.splitlines() for text in texts] == [LINES] * 4
    assert failure.startswith("invalid: cannot decode the image")
