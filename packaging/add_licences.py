"""Adds to an unpacked wheel the licences of the libraries and Rust crates that it carries.

Usage: add_licences.py WHEEL CONDA_LIBRARIES DEBIAN_SOURCES GCC
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

COMMON = Path("/usr/share/common-licenses")


def add_crates(manifest: Path, folder: Path) -> None:
    query = ["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]
    packages = json.loads(subprocess.check_output(query, cwd=manifest.parent))["packages"]
    for crate in filter(lambda crate: crate["source"], packages):
        own = folder / f"{crate['name']}-{crate['version']}"
        own.mkdir(parents=True, exist_ok=True)
        (own / "SPDX").write_text(f"{crate['license']}\n")
        for file in Path(crate["manifest_path"]).parent.glob("LICEN[CS]E*"):
            shutil.copy(file, own)


def stem(file: str) -> str:
    """A library's name, without its version or the hash that auditwheel has added."""
    return re.split(r"-[0-9a-f]{8}\.|\.", Path(file).name)[0]


def add_conda_packages(prefix: Path, files: set[str], folder: Path) -> Iterator[list[str]]:
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        stems = {stem(file) for file in package["files"] if re.search(r"\.(so\.|pem)", file)}
        if carried := [file for file in files if stem(file) in stems]:
            if re.search(r"\bA?GPL", package["license"]):
                sys.exit(
                    f"{carried[0]} is under {package['license']}, so the wheel may not have it"
                )
            licences = Path(package["extracted_package_dir"], "info", "licenses")
            shutil.copytree(licences, folder / package["name"])
            yield [package["name"], f"conda-forge:{record.stem}", *carried]


def add_debian_package(source: Path, files: set[str], folder: Path) -> list[str]:
    if (source / "debian").is_dir():
        notice = source / "debian" / "copyright"
        query = ["dpkg-parsechangelog", "-S", "Version", "-l", str(source / "debian" / "changelog")]
        version = subprocess.check_output(query, text=True).strip()
    else:
        notice = source / "usr" / "share" / "doc" / source.name / "copyright"
        version = re.findall(r"\nVersion: (.+)", (source / "DEBIAN" / "control").read_text())[0]
    (folder / source.name).mkdir()
    for file in (notice, *source.glob("NOTICE*")):
        shutil.copy(file, folder / source.name)
    for name in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.read_text()):
        if (COMMON / name).exists():
            shutil.copy(COMMON / name, folder / "common-licenses")
    carried = [file for file in files if stem(file) in (source.name, f"lib{source.name}")]
    return [source.name, f"debian:{source.name}={version}", *carried]


def main(wheel: Path, conda: Path, debian: Path, gcc: Path) -> None:
    (folder,) = wheel.glob("*.dist-info/licenses")
    for manifest in Path(__file__).parent.parent.glob("src/**/Cargo.toml"):
        add_crates(manifest, folder / "crates")
    shutil.copytree(gcc / "share" / "licenses" / "libstdc++", folder / "libstdc++")

    files = {file.name for file in [*wheel.glob("*.libs/*"), *wheel.glob("shoal/lib/spare/*")]}
    rows = list(add_conda_packages(conda, files, folder))
    (folder / "common-licenses").mkdir()
    for source in sorted(debian.iterdir()):
        if not source.name.startswith("espeak-ng"):  # that has a wheel of its own
            rows.append(add_debian_package(source, files, folder))
    if unknown := files.difference(*rows):
        sys.exit(f"no licence is known for {', '.join(sorted(unknown))}")
    (folder / "libraries.txt").write_text("".join(" ".join(row) + "\n" for row in sorted(rows)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
