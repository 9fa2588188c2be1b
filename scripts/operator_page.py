"""Writes docs/operators.md from the tables of operators in src/onnx."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "operators.md"
SOURCES = ROOT / "src" / "onnx" / "ops"

INTRODUCTION = """\
# ONNX operators

Shoal runs these {count} operators on every device, in their forms from opset 9 on.
[ONNX models](onnx.md#limits) lists the attributes and types that it refuses.
`python3 scripts/operator_page.py` writes this page from the code.
"""


def families() -> dict[str, list[str]]:
    """The names in each file's table, with their domains."""
    found = {}
    for file in sorted(SOURCES.glob("*.cpp")):
        _, has_table, table = file.read_text().partition("_rows[] = {")
        if has_table:  # the other files hold what the families share
            found[file.stem.replace("_", " ")] = sorted(re.findall(r'\{"([\w.]+)",', table))
    return found


def page() -> str:
    domains: dict[str, dict[str, list[str]]] = {}
    for family, names in families().items():
        for name in names:
            domain, _, operator = name.rpartition(".")
            domains.setdefault(domain or "ai.onnx", {}).setdefault(family, []).append(operator)
    lines = [INTRODUCTION.format(count=sum(map(len, families().values())))]
    for domain, rows in sorted(domains.items()):
        lines += [f"## `{domain}`", "", "| family | operators |", "|---|---|"]
        lines += [f"| {family} | {', '.join(names)} |" for family, names in rows.items()]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
