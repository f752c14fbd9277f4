"""Trains the fit of src/denoise/noise/trained_gain.c. tools/train filters with it, and says how
each fitted weight moves the error."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from scoring.commands import Failure

from .descent import PREAMBLE, Layer, descend, initialiser
from .survey import CLASSES, POWERS

AREA, TUBE_MAX, SETS = 64, 16, 3
FACTS, HIDDEN, TRAITS = 5 + 2 * POWERS, 32, 8
# A Dials: four slopes of the biases, a bias for each class, and the weights.
SLOPES, WEIGHTS = 4, 16
DIALS = SLOPES + CLASSES + WEIGHTS
UNGUIDED_INPUTS, TO_GAIN = [0, 1, 2, 3, 10, 11], 14
GIVEN = [1, FACTS, 2 * AREA, TUBE_MAX, 2 * AREA]
FITTED = WEIGHTS + AREA + TUBE_MAX
CROPS_PER_STEP, RATE = 9, 0.003
# Added to the facts, or the network would learn to tell the examples in memory apart by them.
JITTER = 0.15

CLASS_OF = torch.tensor([int(digit) for digit in "01133333 25566778 25667788 46677889 "
                         "46778899 47788999 47889999 48899999" if digit != " "])
RADIUS = (torch.arange(8) + torch.arange(8)[:, None]).flatten() / 7 - 1


class Course(NamedTuple):
    units: int
    steps: int
    guided: bool


COURSES = {
    "quick": Course(3, 4000, False),
    "luma": Course(5, 6500, False),
    "chroma": Course(5, 5000, True),
    "pilot": Course(13, 3000, True),
    "wide": Course(25, 2000, True),
}


def first_dials(course: Course) -> Tensor:
    """A soft threshold, and units that do little."""
    dials = torch.zeros(1 + TRAITS, course.units, DIALS)
    weights, inputs = dials[0, :, -WEIGHTS:], range(TO_GAIN) if course.guided else UNGUIDED_INPUTS
    weights[1:, inputs] = 0.2 * torch.rand(course.units - 1, len(inputs)) - 0.1
    weights[:, TO_GAIN] = (torch.arange(course.units) % 2 * 2 - 1) * min(2.5 / course.units**0.5, 1)
    weights[0, 0], weights[0, 1], weights[0, TO_GAIN] = 0.3, 0.15, 1
    dials[0, 0, SLOPES:-WEIGHTS] = 0.2
    return dials.flatten(1)


class Gain(nn.Module):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self.units = course.units
        self.facts = Layer(FACTS, HIDDEN)
        self.traits = Layer(HIDDEN, TRAITS)
        self.positions = nn.Parameter(torch.zeros(SETS * course.units, AREA))
        self.times = nn.Parameter(torch.zeros(SETS * course.units, 2 * TUBE_MAX))
        self.dials = nn.ParameterList(first_dials(course) for _ in range(SETS))

    def even_positions(self) -> Tensor:
        """No direction in the picture is to be preferred, whatever the clips happen to show."""
        positions = self.positions.view(SETS, self.units, 8, 8)
        return ((positions + positions.mT) / 2).flatten(2)

    def forward(self, given: Tensor) -> Tensor:
        """From each Circumstances to its FittedUnits, by set and unit."""
        count = len(given)
        lengths, facts, spectrum, planes, picture = given.split(GIVEN, 1)
        facts = facts + JITTER * torch.randn_like(facts)
        traits = self.traits(self.facts(facts).relu()).tanh()
        traits = torch.cat([torch.ones(count, 1), traits], 1)
        sets = torch.cat([2 * (lengths == 1), torch.ones_like(lengths)], 1).long()
        crops = torch.arange(count)[:, None]
        dials = torch.stack([traits @ matrix for matrix in self.dials], 1)[crops, sets]
        by_radius, by_spectrum, by_plane, by_picture, by_class, weights = dials.view(
            count, 2, self.units, DIALS).split([1, 1, 1, 1, CLASSES, WEIGHTS], -1)
        position = (self.even_positions()[sets] + by_class[..., CLASS_OF] + by_radius * RADIUS
                    + by_spectrum * spectrum.view(count, 2, 1, AREA)
                    + by_picture * picture.view(count, 2, 1, AREA))
        times = self.times.view(SETS, self.units, -1)[sets].gather(
            3, (lengths.long() + torch.arange(TUBE_MAX))[:, None, None]
            .expand(-1, 2, self.units, -1))
        return torch.cat([weights, position, times + by_plane * planes[:, None, None]], -1)


def train(name: str, command: list[str | Path]) -> Gain:
    """`command` starts tools/train, whose lessons.h says how the two talk."""
    course = COURSES[name]
    gain = Gain(course)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as trainer:
        def read(count: int) -> Tensor:
            assert trainer.stdout
            data = trainer.stdout.read(4 * count)
            if len(data) < 4 * count:
                raise Failure(f"{name}: the trainer has stopped")
            return torch.frombuffer(bytearray(data), dtype=torch.float32)

        def write(values: Tensor) -> None:
            assert trainer.stdin
            trainer.stdin.write(values.detach().numpy().tobytes())
            trainer.stdin.flush()

        def find_slopes() -> float:
            write(torch.tensor([course.units], dtype=torch.float32))
            fitted = gain(read(CROPS_PER_STEP * sum(GIVEN)).view(CROPS_PER_STEP, -1))
            write(fitted)
            fitted.backward(read(fitted.numel()).view_as(fitted) / CROPS_PER_STEP)
            return float(read(1))

        descend(name, gain, course.steps, RATE, find_slopes)
    return gain


def weights_text(gain: Gain) -> str:
    def unit(kind: int, number: int) -> str:
        dials = gain.dials[kind].view(1 + TRAITS, gain.units, DIALS)[:, number]
        parts = gain.even_positions()[kind, number], gain.times[kind * gain.units + number], dials
        return "{" + "".join(initialiser(part, 3) for part in parts) + "},\n"

    sets = ("{" + "".join(unit(kind, u) for u in range(gain.units)) + "},\n"
            for kind in range(SETS))
    return (f"{PREAMBLE}{gain.units},\n" + initialiser(gain.facts.rows, 3)
            + initialiser(gain.traits.rows, 3) + "{" + "".join(sets) + "}\n")
