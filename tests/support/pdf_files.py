"""Small PDFs, and the programs that judge Shoal's."""

import re
import subprocess

import numpy as np


def tool(*words):
    """The output of a program that must have no complaint."""
    result = subprocess.run(list(map(str, words)), capture_output=True, check=True)
    assert result.stderr in [b"", b"no word list\n"]  # said of a blank page
    return result.stdout


def page_sizes(pdf):
    listing = tool("pdfinfo", "-l", 999, pdf).decode()
    return np.array(re.findall(r"size: +([\d.]+) x ([\d.]+) pts", listing), float)


def typeset(*sheets, catalogue="", more=()):
    """A PDF with a page for each pair of dictionary entries and content.

    Page n is object 2n + 1, and `more` objects follow the pages.
    """
    objects = [f"<< /Type /Catalog /Pages 2 0 R {catalogue} >>".encode()]
    kids = " ".join(f"{3 + 2 * i} 0 R" for i in range(len(sheets)))
    objects.append(f"<< /Type /Pages /Count {len(sheets)} /Kids [{kids}] >>".encode())
    font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    for entries, content in sheets:
        entries += "" if "/Resources" in entries else font
        page = f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R {entries} >>"
        objects += [
            page.encode(),
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream".encode(),
        ]
    objects += [value.encode() for value in more]
    file, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, value in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, value)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\n" % (len(objects) + 1)
    return file + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(file)


def sheet(text, entries="/MediaBox [0 0 144 72]"):
    return entries, f"BT /F 12 Tf 10 30 Td ({text}) Tj ET"
