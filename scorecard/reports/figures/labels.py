"""Placing point labels so that they cover neither each other nor a point."""

import math
from collections.abc import Mapping
from typing import NamedTuple
from unicodedata import east_asian_width

Point = tuple[float, float]  # pixels from the plot's top left corner

FONT_SIZE = 13
_HEIGHT = 17
_POINT_RADIUS = 8
_DISTANCES = (12, 26, 44, 66, 92)
_ANGLES = (0, 180, -90, 90, -40, 40, -140, 140, -65, 65, -115, 115)
_MOST_LABELS = 60


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


class Placement(NamedTuple):
    offset: Point
    anchor: str  # the side of the label that lies at the offset
    box: Box


def place_labels(points: Mapping[str, Point], texts: Mapping[str, str], area: Point) -> dict[str, Placement]:
    """Earlier points choose first. A label with no free place near its point is left out."""
    taken = [
        Box(x - _POINT_RADIUS, y - _POINT_RADIUS, x + _POINT_RADIUS, y + _POINT_RADIUS) for x, y in set(points.values())
    ]
    placed = {}
    for name in list(points)[:_MOST_LABELS]:
        width = _width(texts[name])
        for option in (_option(points[name], width, distance, angle) for distance in _DISTANCES for angle in _ANGLES):
            box = option.box
            inside = box.left >= 0 and box.top >= 0 and box.right <= area[0] and box.bottom <= area[1]
            if inside and not any(map(box.overlaps, taken)):
                placed[name] = option
                taken.append(box)
                break
    return placed


def _width(text: str) -> float:
    return 6 + FONT_SIZE * sum(
        1 if east_asian_width(char) in "WF" else 0.65 if char.isupper() else 0.52 for char in text
    )


def _option(point: Point, width: float, distance: int, angle: int) -> Placement:
    dx, dy = distance * math.cos(math.radians(angle)), (distance + 7) * math.sin(math.radians(angle))
    anchor = "center" if abs(angle) == 90 else "left" if dx > 0 else "right"
    left = point[0] + dx - width * {"left": 0, "center": 0.5, "right": 1}[anchor]
    top = point[1] + dy - _HEIGHT / 2
    return Placement((round(dx), round(dy)), anchor, Box(left, top, left + width, top + _HEIGHT))
