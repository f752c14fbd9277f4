"""Timing denoisers against a reference, on a machine whose speed drifts."""

import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from .denoisers import Denoiser, denoise
from .noise import Noise
from .y4m import Planes, write_y4m


class Entrant(NamedTuple):
    denoiser: Denoiser
    frames: int  # from the start of the clip
    quick: bool  # enough to be timed twice in every round


class Speed(NamedTuple):
    relative: float
    megapixels_per_second: float
    frames: int
    runs: int


def time_once(entrant: Entrant, clip: Planes, noise: Noise) -> float:
    """In luma megapixels per CPU second."""
    start = [plane[:entrant.frames] for plane in clip]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.y4m")
        write_y4m(source, start)
        seconds = denoise(entrant.denoiser, source, Path(folder, "out.y4m"), noise)
    return start[0].size / 1e6 / seconds.cpu


def time_rounds(entrants: list[Entrant], reference: Entrant, clip: Planes, noise: Noise,
                rounds: int) -> dict[str, Speed]:
    """Medians by name. Every run is compared with the reference's in the same round."""
    quick = [entrant for entrant in entrants if entrant.quick]
    slow = [entrant for entrant in entrants if not entrant.quick]
    runs: dict[str, list[tuple[float, float]]] = {}
    for number in range(rounds):
        turn = slow[number::rounds]
        order = [*turn[::2], *quick, reference, *reversed(quick), *turn[1::2]]
        rates = [time_once(entrant, clip, noise) for entrant in order]
        for entrant, rate in zip(order, rates):
            runs.setdefault(entrant.denoiser.name, []).append(
                (rate / rates[order.index(reference)], rate))

    def medians(entrant: Entrant) -> Speed:
        ratios, rates = zip(*runs[entrant.denoiser.name])
        return Speed(statistics.median(ratios), statistics.median(rates), entrant.frames,
                     len(rates))

    return {entrant.denoiser.name: medians(entrant) for entrant in [*entrants, reference]}
