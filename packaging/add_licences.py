"""Adds to an unpacked wheel the licence of each system library that auditwheel copied into it.

Usage: add_licences.py FOLDER
"""

import json
import re
import shutil
import sys
from pathlib import Path

COMMON = Path("/usr/share/common-licenses")


def main(wheel: Path) -> None:
    (metadata,) = wheel.glob("*.dist-info")
    # auditwheel lists the Debian package that each library came from.
    components = json.loads((metadata / "sboms" / "auditwheel.cdx.json").read_text())["components"]
    packages = {entry["name"] for entry in components if entry["purl"].startswith("pkg:deb/")}
    folder = metadata / "licenses"
    (folder / "common-licenses").mkdir()
    for package in packages:
        (folder / package).mkdir()
        notice = Path(shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / package))
        for name in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.read_text()):
            if (COMMON / name).exists():
                shutil.copy(COMMON / name, folder / "common-licenses")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
