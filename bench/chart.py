"""Speeds as bars on a logarithmic axis, so that a loss is as long as the same win."""

import math
from dataclasses import dataclass
from xml.sax.saxutils import escape

from records import speed_text

WIDTH = 820
ROW = 20
EVEN = 420  # where the speed is 1
DOUBLING = 62
TICKS = (0.5, 1, 2, 4, 8, 16, 32)
WIN, LOSS, INK, FAINT = "#2a7ab0", "#d1622b", "#222", "#666"


@dataclass(frozen=True)
class Bar:
    title: str
    peer: str
    speed: float
    lowest: float
    highest: float


def place(speed: float) -> int:
    return round(EVEN + DOUBLING * math.log2(min(max(speed, TICKS[0]), TICKS[-1] * 1.4)))


def text(x: int, y: int, words: str, style: str = "", colour: str = INK) -> str:
    return f'<text x="{x}" y="{y + 4}" fill="{colour}"{style}>{escape(words)}</text>'


def line(x1: int, y1: int, x2: int, y2: int, colour: str, width: int = 1) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}" stroke-width="{width}"/>'


def draw_bar(bar: Bar, y: int) -> list[str]:
    return [
        text(16, y, bar.title),
        text(150, y, bar.peer, colour=FAINT),
        line(EVEN, y, place(bar.speed), y, WIN if bar.speed >= 1 else LOSS, ROW - 6),
        line(place(bar.lowest), y, place(bar.highest), y, INK),
        text(max(place(bar.highest), EVEN) + 6, y, speed_text(bar.speed) + "×"),
    ]


def draw_chart(machines: dict[str, list[Bar]]) -> str:
    shapes = []
    y = 0
    for machine, bars in machines.items():
        y += ROW * 3 // 2
        shapes.append(text(16, y, machine, ' font-weight="bold"'))
        for tick in TICKS:
            x, bottom = place(tick), y + ROW * len(bars) + ROW // 2
            shapes.append(text(x, y, f"{tick:g}×", ' text-anchor="middle"', FAINT))
            shapes.append(line(x, y + ROW // 2, x, bottom, INK if tick == 1 else "#ddd"))
        for bar in bars:
            y += ROW
            shapes += draw_bar(bar, y)
    y += ROW * 3 // 2
    legend = "Shoal's speed over its peer's. A bar is a geometric mean, and a line spans its cases."
    size = f'width="{WIDTH}" height="{y + ROW}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    shapes = [f'<rect {size} fill="#fff"/>', *shapes, text(16, y, legend, colour=FAINT)]
    return "\n".join([opening, *shapes, "</svg>\n"])
