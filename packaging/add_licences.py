"""Adds to an unpacked wheel the licences of the Debian packages and Rust crates that it carries.

Usage: add_licences.py FOLDER
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

COMMON = Path("/usr/share/common-licenses")
HEADER_ONLY = [
    "libcli11-dev",
    "libeigen3-dev",
    "libprotozero-dev",
    "libstb-dev",
    "nlohmann-json3-dev",
]


def package_of(library: Path) -> str:
    """auditwheel has put a hash into the library's name."""
    original = re.sub(r"(-[0-9a-f]{8})+\.", ".", library.name, count=1)
    return subprocess.check_output(["dpkg-query", "-S", f"*/{original}"], text=True).split(":")[0]


def add_crates(manifest: Path, folder: Path) -> None:
    query = ["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]
    packages = json.loads(subprocess.check_output(query, cwd=manifest.parent))["packages"]
    for crate in filter(lambda crate: crate["source"], packages):
        own = folder / f"{crate['name']}-{crate['version']}"
        own.mkdir(parents=True, exist_ok=True)
        (own / "SPDX").write_text(f"{crate['license']}\n")
        for file in Path(crate["manifest_path"]).parent.glob("LICEN[CS]E*"):
            shutil.copy(file, own)


def main(wheel: Path) -> None:
    (folder,) = wheel.glob("*.dist-info/licenses")
    libraries = [file for file in sorted(wheel.glob("*.libs/*")) if "libjbig" not in file.name]
    packages = {file.name: package_of(file) for file in libraries}
    for manifest in Path(__file__).parent.parent.glob("src/**/Cargo.toml"):
        add_crates(manifest, folder / "crates")
    (folder / "common-licenses").mkdir()
    for package in {*packages.values(), *HEADER_ONLY}:
        (folder / package).mkdir()
        notice = Path(shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / package))
        for name in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.read_text()):
            if (COMMON / name).exists():
                shutil.copy(COMMON / name, folder / "common-licenses")

    with (folder / "libraries.txt").open("w") as index:
        for library, package in packages.items():
            query = ["dpkg-query", "-Wf", "${source:Package}=${source:Version}\n", package]
            source = subprocess.check_output(query, text=True).split()[0]
            print(library, package, source, file=index)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
