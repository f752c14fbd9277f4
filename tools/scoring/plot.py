"""Quality against speed as SVG. It has no background, and colours for light and dark pages."""

import math
from html import escape
from typing import NamedTuple

WIDTH, HEIGHT = 720, 420
LEFT, RIGHT, TOP, BOTTOM = 56, WIDTH - 16, 12, HEIGHT - 48
FONT_SIZE, LETTER_WIDTH = 13, 7.2
RADIUS, GAP = 4.5, 8
GRAY, BLUE = "#7d8590", "#2f81f7"


class Point(NamedTuple):
    name: str
    speed: float
    psnr: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlap(self, other: "Box") -> float:
        return (max(min(self.right, other.right) - max(self.left, other.left), 0)
                * max(min(self.bottom, other.bottom) - max(self.top, other.top), 0))


class Axes:
    def __init__(self, points: list[Point]) -> None:
        self.slowest = math.log10(min(point.speed for point in points) / 1.6)
        self.fastest = math.log10(max(point.speed for point in points) * 1.6)
        self.worst = min(point.psnr for point in points) - 0.5
        self.best = max(point.psnr for point in points) + 0.5

    def x(self, speed: float) -> float:
        share = (math.log10(speed) - self.slowest) / (self.fastest - self.slowest)
        return LEFT + share * (RIGHT - LEFT)

    def y(self, psnr: float) -> float:
        return BOTTOM - (psnr - self.worst) / (self.best - self.worst) * (BOTTOM - TOP)

    def place(self, point: Point) -> tuple[float, float]:
        return self.x(point.speed), self.y(point.psnr)


def text(x: float, y: float, words: str, attributes: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def draw_axes(axes: Axes, speed_title: str, psnr_title: str) -> list[str]:
    speeds = [digit * 10.0**power for power in range(-4, 5) for digit in (1, 2, 5)
              if LEFT <= axes.x(digit * 10.0**power) <= RIGHT]
    levels = range(math.ceil(axes.worst), math.floor(axes.best) + 1)
    grid = "".join([f"M{axes.x(speed):.0f} {TOP}V{BOTTOM}" for speed in speeds]
                   + [f"M{LEFT} {axes.y(level):.0f}H{RIGHT}" for level in levels])
    centred = 'text-anchor="middle"'
    return [
        f'<path d="{grid}" stroke="{GRAY}" stroke-opacity="0.18"/>',
        f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="{GRAY}"/>',
        *(text(axes.x(speed), BOTTOM + 18, f"{speed:g}", centred) for speed in speeds),
        *(text(LEFT - GAP, axes.y(level) + 4, str(level), 'text-anchor="end"') for level in levels),
        text((LEFT + RIGHT) / 2, HEIGHT - 8, speed_title, centred),
        text(-(TOP + BOTTOM) / 2, 16, psnr_title, f'{centred} transform="rotate(-90)"'),
    ]


def box_around(x: float, y: float, radius: float) -> Box:
    return Box(x - radius, y - radius, x + radius, y + radius)


def label(x: float, y: float, name: str, style: str, taken: list[Box]) -> str:
    """Takes the place beside the point that hides least and stays in the plot."""
    def box(side: int, rise: int) -> Box:
        near, middle = x + side * GAP, y - rise * (FONT_SIZE - 2)
        far = near + side * LETTER_WIDTH * len(name)
        return Box(min(near, far), middle - FONT_SIZE / 2, max(near, far), middle + FONT_SIZE / 2)

    def cost(place: tuple[int, int]) -> int:
        wanted = box(*place)
        outside = wanted.overlap(wanted) - wanted.overlap(Box(LEFT, TOP, RIGHT, BOTTOM))
        return round(outside + sum(map(wanted.overlap, taken)))

    side, rise = min(((side, rise) for rise in (0, 1, -1) for side in (1, -1)), key=cost)
    taken.append(box(side, rise))
    anchor = "start" if side > 0 else "end"
    return text(x + side * GAP, taken[-1].bottom - 2, name, f'text-anchor="{anchor}" {style}')


def boxes_along(corners: list[tuple[float, float]]) -> list[Box]:
    steps = 40
    return [box_around(x + (next_x - x) * step / steps, y + (next_y - y) * step / steps, 2)
            for (x, y), (next_x, next_y) in zip(corners, corners[1:]) for step in range(steps)]


def plot(ladder: list[Point], peers: list[Point], speed_title: str, psnr_title: str) -> str:
    """The ladder's points are joined by a line."""
    axes = Axes(ladder + peers)
    corners = [axes.place(point) for point in ladder]
    taken = boxes_along(corners) + [box_around(*axes.place(point), RADIUS)
                                    for point in ladder + peers]
    line = " ".join(f"{x:.0f},{y:.0f}" for x, y in corners)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="{FONT_SIZE}" '
        f'fill="{GRAY}">',
        f"<title>{escape(psnr_title)}; {escape(speed_title)}</title>",
        *draw_axes(axes, speed_title, psnr_title),
        f'<polyline points="{line}" fill="none" stroke="{BLUE}" stroke-width="2"/>',
    ]
    for points, style in [(ladder, f'fill="{BLUE}"'), (peers, f'fill="{GRAY}"')]:
        for point in points:
            x, y = axes.place(point)
            parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{RADIUS}" {style}/>',
                      label(x, y, point.name, style, taken)]
    return "\n".join([*parts, "</svg>", ""])
