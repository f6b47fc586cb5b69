"""Placing point labels so that they cover neither each other nor a point."""

import math
from collections.abc import Mapping, Set
from typing import NamedTuple
from unicodedata import east_asian_width

Point = tuple[float, float]  # pixels from the plot's top left corner

FONT_SIZE = 13
_HEIGHT = 17
_POINT_RADIUS, _RING_RADIUS = 8, 14
_BESIDE_A_RING = 19
_DISTANCES = (12, 26, 42, 60, 80)
_NEAREST_FIRST = (0, 180, -55, 55, -125, 125, -90, 90, -30, 30, -150, 150, -75, 75)
_SLANTED = ((0, 180, -75, 75, -105, 105), (180, 0, -105, 105, -75, 75))
_MOST_LABELS = 60
_FEW_POINTS = 15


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

    @property
    def is_beside(self) -> bool:
        """Level with its point and right next to it, so that it needs no line."""
        return abs(self.offset[0]) <= _BESIDE_A_RING and not self.offset[1]

    @property
    def line(self) -> tuple[Point, Point]:
        """From the point's edge to the label's, as offsets."""
        dx, dy = self.offset
        start = (_POINT_RADIUS - 1) / math.hypot(dx, dy)
        end = 1 - _HEIGHT / 2 / abs(dy) if self.anchor == "center" else 1
        return (dx * start, dy * start), (dx * end, dy * end)


def place_labels(
    points: Mapping[str, Point],
    texts: Mapping[str, str],
    area: Point,
    reserved: list[Box],
    ringed: Set[str] = frozenset(),
) -> dict[str, Placement]:
    """Earlier texts matter more. A label that could not be tied clearly to its point is left out."""
    names = list(texts)[:_MOST_LABELS]
    attempts: list[tuple[list[str], tuple[int, ...]]] = [(names, _NEAREST_FIRST)]
    if len(points) <= _FEW_POINTS:  # where it is cheap, try harder to label them all
        across = sorted(names, key=lambda name: points[name])
        attempts += [(order, angles) for order in (names, across, across[::-1]) for angles in _SLANTED]
    best: dict[str, Placement] = {}
    for order, angles in attempts:
        placed = _place(order, angles, points, texts, area, list(reserved), ringed)
        best = max(best, placed, key=lambda labelled: [name in labelled for name in names])
        if len(best) == len(names):
            break
    return best


def _place(
    order: list[str],
    angles: tuple[int, ...],
    points: Mapping[str, Point],
    texts: Mapping[str, str],
    area: Point,
    taken: list[Box],
    ringed: Set[str],
) -> dict[str, Placement]:
    placed, rings = {}, {points[name] for name in ringed if name in points}
    for name in order:
        point, width = points[name], 6 + FONT_SIZE * text_width(texts[name])
        reach = _around(point, width + 2 * _DISTANCES[-1], 2 * _DISTANCES[-1])
        radii = {
            spot: _RING_RADIUS if spot in rings else _POINT_RADIUS
            for spot in points.values()
            if spot != point and reach.overlaps(_around(spot, 1, 1))
        }
        # Wider than high: a label that ends beside another point would read as that point's.
        others = [_around(spot, radius + 1.2 * _POINT_RADIUS, radius) for spot, radius in radii.items()]
        markers = [_around(spot, radius + 1, radius + 1) for spot, radius in radii.items()]
        distances = (_BESIDE_A_RING, *_DISTANCES[1:]) if name in ringed else _DISTANCES
        for option in (_option(point, width, distance, angle) for distance in distances for angle in angles):
            box, line = option.box, _leader(point, option.offset)
            inside = box.left >= 0 and box.top >= 0 and box.right <= area[0] and box.bottom <= area[1]
            if inside and not _collides([box], [*others, *taken]) and not _collides(line, [*markers, *taken]):
                placed[name] = option
                taken += [box, *line]
                break
    return placed


def _around(point: Point, half_width: float, half_height: float) -> Box:
    return Box(point[0] - half_width, point[1] - half_height, point[0] + half_width, point[1] + half_height)


def _leader(point: Point, offset: Point) -> list[Box]:
    """The line from a point's edge to its label, as a row of dots."""
    length = math.hypot(*offset)
    steps = [step / length for step in range(_POINT_RADIUS + 2, int(length), 6)]
    return [_around((point[0] + offset[0] * step, point[1] + offset[1] * step), 1, 1) for step in steps]


def _collides(boxes: list[Box], obstacles: list[Box]) -> bool:
    return any(box.overlaps(obstacle) for box in boxes for obstacle in obstacles)


def text_width(text: str) -> float:
    """Roughly, in multiples of the font's size."""
    return sum(1 if east_asian_width(char) in "WF" else 0.65 if char.isupper() else 0.52 for char in text)


def _option(point: Point, width: float, distance: int, angle: int) -> Placement:
    dx, dy = distance * math.cos(math.radians(angle)), (distance + 7) * math.sin(math.radians(angle))
    anchor = "center" if abs(angle) == 90 else "left" if dx > 0 else "right"
    left = point[0] + dx - width * {"left": 0, "center": 0.5, "right": 1}[anchor]
    top = point[1] + dy - _HEIGHT / 2
    return Placement((round(dx), round(dy)), anchor, Box(left, top, left + width, top + _HEIGHT))
