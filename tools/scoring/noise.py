"""The noise models, which `tools/benchmark --help` describes."""

import re
from typing import NamedTuple

import numpy as np

from .commands import Failure
from .y4m import Planes

STICKY_CORRELATION = 0.6


class Noise(NamedTuple):
    model: str
    sigma: float

    def __str__(self) -> str:
        return self.model if self.model == "clean" else f"{self.model}:{self.sigma:g}"


def parse_noise(text: str) -> Noise:
    match = re.fullmatch(r"(white|grain|sensor|sticky|codec):(\d+(?:\.\d+)?)|clean", text)
    if not match:
        raise Failure(f"{text!r} is not a noise model such as white:10")
    return Noise(match[1] or text, float(match[2] or 0))


def parse_noises(text: str) -> list[Noise]:
    return [parse_noise(word) for word in text.split(",")]


def unit_noise(generator: np.random.Generator, shape: tuple[int, ...], blur: float) -> np.ndarray:
    """Gaussian noise of variance 1, correlated in space by a Gaussian of width `blur`."""
    noise = generator.standard_normal(shape, dtype=np.float32)
    if blur:
        taps = np.exp(-0.5 * (np.arange(-4, 5) / blur) ** 2).astype(np.float32)
        taps /= np.linalg.norm(taps)
        for axis in (1, 2):
            noise = sum((tap * np.roll(noise, shift - 4, axis) for shift, tap in enumerate(taps)),
                        np.zeros_like(noise))
    return noise


def degrade(clean: Planes, noise: Noise, seed: int) -> Planes:
    generator = np.random.default_rng(seed)
    noisy = []
    for index, plane in enumerate(clean):
        chroma = index > 0
        level: float | np.ndarray
        if noise.model == "white":
            blur, level = 0.0, noise.sigma
        elif noise.model == "grain":
            blur, level = 0.7, noise.sigma / 2 if chroma else noise.sigma
        elif chroma:
            blur, level = 1.0, 0.7 * noise.sigma
        else:
            blur, level = 0.5, noise.sigma * (1.5 - 1.1 * plane.astype(np.float32) / 255)
        field = unit_noise(generator, plane.shape, blur)
        if noise.model == "sticky":
            fresh = (1 - STICKY_CORRELATION**2) ** 0.5
            for frame in range(1, len(field)):
                field[frame] = STICKY_CORRELATION * field[frame - 1] + fresh * field[frame]
        noisy.append(np.clip(np.rint(plane + level * field), 0, 255).astype(np.uint8))
    return noisy
