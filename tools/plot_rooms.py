"""Draws the Ergo rate against the room on the card, from the figures of measure_tables.py."""

from html import escape
from typing import Any

WIDTH, HEIGHT = 560, 320
LEFT, RIGHT, TOP, BOTTOM = 56, 540, 36, 272
CURVES = (("share", "#1565c0", "with host memory"), ("share_alone", "#b35900", "without"))


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333") -> str:
    return (f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">'
            f'{escape(words)}</text>')


def draw(card: str, rooms: list[dict[str, Any]]) -> str:
    least = min(room["room"] for room in rooms) // 5 * 5

    def x(room: float) -> float:
        return float(LEFT + (room - least) / (100 - least) * (RIGHT - LEFT))

    def y(share: float) -> float:
        return BOTTOM - share * (BOTTOM - TOP)

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
             'font-family="sans-serif" font-size="12">',
             f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
             text(LEFT, 20, f"Share of the whole table's rate, {card}", "start"),
             text((LEFT + RIGHT) / 2, HEIGHT - 10, "room on the card, as a share of the table")]
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts += [f'<path d="M{LEFT} {y(share):.0f}H{RIGHT}" stroke="#ddd"/>',
                  text(LEFT - 8, y(share) + 4, f"{share:.0%}", "end")]
    parts += [text(x(room), BOTTOM + 18, f"{room}%") for room in range(least, 101, 5)]
    for line, (key, colour, name) in enumerate(CURVES):
        points = [(x(room), y(share)) for room, share in
                  sorted([(100, 1.0), *((room["room"], room[key]) for room in rooms)])]
        path = " ".join(f"{px:.0f},{py:.0f}" for px, py in points)
        parts += [f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  *(f'<circle cx="{px:.0f}" cy="{py:.0f}" r="3" fill="{colour}"/>'
                    for px, py in points),
                  text(LEFT + 10, TOP + 20 + 18 * line, name, "start", colour)]
    return "\n".join([*parts, "</svg>\n"])
