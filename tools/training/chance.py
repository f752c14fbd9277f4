"""Random draws. Each example seeds torch's generator, which all of these use."""

import math
from typing import Sequence, TypeVar

import torch
from torch import Tensor

Item = TypeVar("Item")


def between(low: float, high: float) -> float:
    return low + (high - low) * float(torch.rand(1))


def spread(low: float, high: float) -> float:
    """Every doubling is as likely as any other."""
    return math.exp(between(math.log(low), math.log(high)))


def happens(probability: float) -> bool:
    return between(0, 1) < probability


def one_of(items: Sequence[Item]) -> Item:
    return items[int(torch.randint(len(items), (1,)))]


def blurred(field: Tensor, down: float, across: float) -> Tensor:
    """By a Gaussian of these widths, over the last two dimensions, which wrap around."""
    height, width = field.shape[-2:]
    rows, columns = torch.fft.fftfreq(height)[:, None], torch.fft.rfftfreq(width)
    response = torch.exp(-2 * math.pi**2 * ((rows * down) ** 2 + (columns * across) ** 2))
    result: Tensor = torch.fft.irfft2(torch.fft.rfft2(field) * response, (height, width))
    return result


def field(shape: Sequence[int], down: float, across: float) -> Tensor:
    """Gaussian noise of variance 1, correlated over these widths."""
    noise = torch.randn(*shape)
    noise = blurred(noise, down, across) if down or across else noise
    return noise / noise.std()


def rectangle(height: int, width: int) -> Tensor:
    """A mask of an inset, or of a band from side to side."""
    mask = torch.zeros(height, width)
    tall, wide = between(0.2, 0.8), between(0.2, 0.8)
    tall, wide = one_of([(tall, wide), (tall, wide), (1.0, wide), (tall, 1.0)])
    top, left = between(0, 1 - tall), between(0, 1 - wide)
    mask[int(top * height):int((top + tall) * height),
         int(left * width):int((left + wide) * width)] = 1
    return mask
