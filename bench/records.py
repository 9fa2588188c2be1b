"""A result as it is stored in JSON, and as a row of a table."""

from typing import Any, TypeAlias

import numpy as np
from harness import Result, Times

Record: TypeAlias = dict[str, Any]

HEADING = "| case | work | Shoal, ms | peer | ms | speed | also |\n|---|---|---|---|---|---|---|"


def rounded(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")


def summary(times: Times) -> dict[str, float] | None:
    """The spread is half the range between the quartiles, over the median."""
    if not times:
        return None
    low, median, high = np.percentile(times, [25, 50, 75])
    return {"median": rounded(median), "spread": round((high - low) / 2 / median, 3)}


def record_of(result: Result) -> Record:
    return {
        "work": result.work,
        "shoal_ms": summary(result.shoal_ms),
        "peer": result.peer,
        "peer_ms": summary(result.peer_ms),
        "error": rounded(result.error, 2),
        "notes": {name: rounded(value) for name, value in result.notes.items()},
        "versions": result.versions,
    }


def speed_of(record: Record) -> float | None:
    return record["peer_ms"] and record["peer_ms"]["median"] / record["shoal_ms"]["median"]


def figure(value: float) -> str:
    return f"{rounded(value, 3):,g}"


def speed_text(speed: float) -> str:
    return f"{speed:.2f}" if round(speed, 2) < 10 else f"{speed:.0f}"


def with_spread(times: dict[str, float] | None) -> str:
    return f"{figure(times['median'])} ± {times['spread']:.0%}" if times else ""


def table_row(name: str, record: Record) -> str:
    speed = speed_of(record)
    cells = [
        f"`{name}`",
        record["work"],
        with_spread(record["shoal_ms"]),
        record["peer"],
        with_spread(record["peer_ms"]),
        "" if speed is None else speed_text(speed) + (", **slower**" if speed < 0.995 else ""),
        "; ".join(f"{figure(value)} {unit}" for unit, value in record["notes"].items()),
    ]
    return f"| {' | '.join(cells)} |"
