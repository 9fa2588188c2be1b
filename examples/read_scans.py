"""Reads a folder of scans on a Dask cluster, and writes each one's text into another folder.

python read_scans.py SCANS TEXTS [--scheduler ADDRESS]
"""

import argparse
from pathlib import Path

from dask.distributed import Client, LocalCluster, as_completed

from shoal import ocr

ENDINGS = {".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff"}


def read(reader: ocr.Reader, scan: Path) -> str:
    return "\f".join(ocr.to_text(lines) for lines in reader.read_pages(scan))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder that the workers see too")
    parser.add_argument("texts", type=Path)
    parser.add_argument("--model", default="ppocr-v6-small")
    parser.add_argument("--scheduler", help="by default, two workers start on this machine")
    arguments = parser.parse_args()

    reader = ocr.Reader(arguments.model)
    scans = sorted(p for p in arguments.scans.absolute().iterdir() if p.suffix.lower() in ENDINGS)
    arguments.texts.mkdir(exist_ok=True)
    # Shoal has threads of its own, so a worker needs only one.
    cluster = arguments.scheduler or LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    )
    failures = 0
    with Client(cluster) as client:
        tasks = {client.submit(read, reader, scan): scan for scan in scans}
        for task in as_completed(tasks):
            if error := task.exception():
                print(f"{tasks[task].name}: {error}")
                failures += 1
            else:
                (arguments.texts / f"{tasks[task].name}.txt").write_text(task.result(), "utf-8")
    return 1 if failures else 0


if __name__ == "__main__":
    raise SystemExit(main())
