"""The noise models, which `tools/benchmark --help` describes."""

import re
from typing import Callable, NamedTuple

import numpy as np
from numpy.random import Generator

from .commands import Failure
from .y4m import Planes

STICKY_CORRELATION = 0.6
STATIONARY = ["white", "grain", "sensor", "sticky"]
# The model that each starts from, and x264's options.
COMPRESSED = {
    "codec": ("sensor", "-crf 20"),
    "phone": ("raw", "-crf 26 -preset veryfast -tune psnr -bf 0 -g 15 -sc_threshold 0"),
    "web": ("raw", "-crf 28"),
}


class Noise(NamedTuple):
    model: str
    sigma: float

    def __str__(self) -> str:
        return self.model if self.model == "clean" else f"{self.model}:{self.sigma:g}"


def parse_noise(text: str) -> Noise:
    match = re.fullmatch(r"([a-z]+):(\d+(?:\.\d+)?)|clean", text)
    if not match or match[1] not in [None, *STATIONARY, *SPECIAL, *COMPRESSED]:
        raise Failure(f"{text!r} is not a noise model such as white:10")
    return Noise(match[1] or text, float(match[2] or 0))


def parse_noises(text: str) -> list[Noise]:
    return [parse_noise(word) for word in text.split(",")]


def unit_noise(generator: Generator, shape: tuple[int, ...], blur: float) -> np.ndarray:
    """Gaussian noise of variance 1, correlated in space by a Gaussian of width `blur`."""
    noise = generator.standard_normal(shape, dtype=np.float32)
    if blur:
        taps = np.exp(-0.5 * (np.arange(-4, 5) / blur) ** 2).astype(np.float32)
        taps /= np.linalg.norm(taps)
        for axis in (1, 2):
            noise = sum((tap * np.roll(noise, shift - 4, axis) for shift, tap in enumerate(taps)),
                        np.zeros_like(noise))
    return noise


def wide_noise(generator: Generator, shape: tuple[int, ...], blur: float) -> np.ndarray:
    """The same, for any width."""
    down, across = np.fft.fftfreq(shape[1], 1)[:, None], np.fft.rfftfreq(shape[2], 1)
    response = np.exp(-2 * np.pi**2 * ((down * blur) ** 2 + (across * blur) ** 2))
    noise = np.fft.irfft2(np.fft.rfft2(generator.standard_normal(shape)) * response, shape[1:])
    return np.asarray(noise / noise.std(), np.float32)


def stationary(generator: Generator, clean: Planes, sigma: float, model: str) -> Planes:
    noises = []
    for index, plane in enumerate(clean):
        chroma = index > 0
        level: float | np.ndarray
        if model == "white":
            blur, level = 0.0, sigma
        elif model == "grain":
            blur, level = 0.7, sigma / 2 if chroma else sigma
        elif chroma:
            blur, level = 1.0, 0.7 * sigma
        else:
            blur, level = 0.5, sigma * (1.5 - 1.1 * plane.astype(np.float32) / 255)
        field = unit_noise(generator, plane.shape, blur)
        if model == "sticky":
            fresh = (1 - STICKY_CORRELATION**2) ** 0.5
            for frame in range(1, len(field)):
                field[frame] = STICKY_CORRELATION * field[frame - 1] + fresh * field[frame]
        noises.append(level * field)
    return noises


def smooth(plane: np.ndarray) -> np.ndarray:
    for axis in (0, 1):
        plane = 2 * plane + np.roll(plane, 1, axis) + np.roll(plane, -1, axis)
    return plane


def halve(planes: np.ndarray) -> np.ndarray:
    pairs = planes + np.roll(planes, -1, 1)
    return np.asarray((pairs + np.roll(pairs, -1, 2))[:, ::2, ::2] / 4)


def raw(generator: Generator, clean: Planes, sigma: float) -> Planes:
    """The noise is small enough to be sent through the camera's curve by its slope."""
    to_yuv = np.array([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]],
                      np.float32)
    colour = np.array([[1.6, -0.4, -0.2], [-0.25, 1.5, -0.25], [-0.05, -0.55, 1.6]], np.float32)
    gains = np.array([2.0, 1.0, 1.6])[:, None, None]
    height, width = clean[0].shape[1:]
    rows, columns = np.arange(height)[:, None] % 2, np.arange(width) % 2
    sites = [rows + columns == count for count in range(3)]

    frames = []
    for y, u, v in zip(*clean):
        wide = [np.kron(c - 128.0, np.ones((2, 2)))[:height, :width] / 224 for c in (u, v)]
        yuv = np.stack([(y - 16.0) / 219, *wide])
        rgb = np.clip(np.tensordot(np.linalg.inv(to_yuv), yuv, 1), 0.08, 1)
        sensed = np.sqrt(rgb**2.2 * gains + 0.02) * generator.standard_normal(y.shape)
        filled = np.stack([np.where(site, own, smooth(own * site) / smooth(1.0 * site))
                           for own, site in zip(sensed, sites)])
        graded = np.tensordot(colour, filled, 1) * (rgb + 0.25) ** -1.2
        frames.append(np.tensordot(to_yuv, graded, 1))
    noise = np.stack(frames, 1).astype(np.float32)
    noise *= sigma / noise[0].std()
    return [noise[0], halve(noise[1]), halve(noise[2])]


def coarse(generator: Generator, clean: Planes, sigma: float) -> Planes:
    return [wide_noise(generator, plane.shape, blur) * level for plane, blur, level
            in zip(clean, [1.8, 1.2, 1.2], [sigma, sigma / 2, sigma / 2])]


def uneven(generator: Generator, clean: Planes, sigma: float) -> Planes:
    noises = stationary(generator, clean, sigma, "grain")
    for noise in noises:
        y, x = np.linspace(-1, 1, noise.shape[1])[:, None], np.linspace(-1, 1, noise.shape[2])
        noise *= 0.6 * (1 + x**2 + y**2) * ((x < 0.1) | (x > 0.8) | (y < 0.1) | (y > 0.8))
    return noises


def pattern(generator: Generator, clean: Planes, sigma: float) -> Planes:
    noises = stationary(generator, clean, sigma / 2, "sensor")
    count, height, width = clean[0].shape
    fixed = generator.standard_normal((height, width)) + generator.standard_normal(width)
    noises[0] += sigma * (0.5 * fixed + 0.4 * generator.standard_normal((count, height, 1))
                          + 12 * (generator.random((height, width)) < 3e-4))
    return noises


SPECIAL: dict[str, Callable[[Generator, Planes, float], Planes]] = {
    "raw": raw, "coarse": coarse, "uneven": uneven, "pattern": pattern,
}


def degrade(clean: Planes, noise: Noise, seed: int) -> Planes:
    """Compression is left to the caller."""
    generator = np.random.default_rng(seed)
    model = COMPRESSED[noise.model][0] if noise.model in COMPRESSED else noise.model
    noises = (SPECIAL[model](generator, clean, noise.sigma) if model in SPECIAL
              else stationary(generator, clean, noise.sigma, model))
    return [np.clip(np.rint(plane + field), 0, 255).astype(np.uint8)
            for plane, field in zip(clean, noises)]
