"""Trains the judge of src/denoise/repair/dust.c, on examples that have had dust painted on."""

import subprocess
import tempfile
from array import array
from pathlib import Path

import torch
from torch import Tensor, nn

from scoring.y4m import read_y4m, write_y4m

from .chance import between, blurred, field, happens, one_of, spread
from .descent import Layer, descend

FACTS, HEIGHT, MISFIT = 26, 0, 4  # the number of SpeckFacts, and the places of two
SIDE, MOST_DROPS = 48, 100
SHAPES, STEPS, BATCH, RATE = 3000, 8000, 2048, 0.003
# Taking picture away is worse than leaving dust, and real video has less dust than the examples.
HARM = 2.5
# Under 1, so that the largest specks do not have the only say.
SIZE_POWER = 0.7


def random_cover() -> Tensor:
    """A crumb, a hair or a tape's dropout."""
    y, x = torch.arange(SIDE)[:, None] - SIDE / 2, torch.arange(SIDE) - SIDE / 2
    kind = one_of(["crumb"] * 6 + ["hair", "dropout"])
    if kind == "crumb":
        radius, ragged = spread(0.7, one_of([6, 6, 11])), one_of([0, 0.1, 0.3])
        outline = radius * (1 + ragged * field((SIDE, SIDE), radius / 2, radius / 2))
        cover = outline + 0.5 - torch.hypot(x * spread(0.6, 1.6), y * spread(0.6, 1.6))
    elif kind == "hair":
        angles = between(0, 7) + (between(0.05, 0.3) * torch.randn(int(between(8, 40)))).cumsum(0)
        across, down = (steps.cumsum(0) - steps.sum() / 2 for steps in (angles.cos(), angles.sin()))
        distances = torch.hypot(x[..., None] - across, y[..., None] - down)
        cover = between(0.8, 1.8) - distances.amin(-1)
    else:
        length = between(4, SIDE / 2)
        cover = ((y >= 0) & (y < one_of([1, 1, 2])) & (x.abs() < length)) * (
            1 - one_of([0, 0.4]) * (x / length + 1))
    cover = cover.clamp(0, 1)
    return blurred(cover, *2 * [between(0.4, 1.3)]) if kind != "dropout" and happens(0.4) else cover


def paint(luma: Tensor, chroma: list[Tensor], covers: list[Tensor]) -> None:
    frames, height, width = luma.shape
    greys = happens(0.5)
    for _ in range(int(frames * one_of([0, spread(0.3, 8), spread(3, 14)]))):
        cover = one_of(covers) * between(one_of([0.25, 0.6]), 1)
        frame, top, left = (int(between(0, room)) for room in (frames, height - SIDE, width - SIDE))
        shade = between(0, 45) if happens(0.6) else between(200, 255)
        luma[frame, top:top + SIDE, left:left + SIDE].lerp_(torch.tensor(shade), cover)
        if happens(0.015):  # a whole row flashes
            luma[frame, top].lerp_(torch.tensor(shade), between(0.3, 1))
        for plane in chroma if greys else []:
            plane[frame, top // 2:, left // 2:][:SIDE // 2, :SIDE // 2].lerp_(
                torch.tensor(128.0), cover[::2, ::2])


def write_faded(path: Path, planes: list[Tensor], contrast: float) -> None:
    """Old film is often dim."""
    faded = [16 + (planes[0] - 16) * contrast, *planes[1:]]
    write_y4m(path, [plane.round().clamp(0, 255).byte().numpy() for plane in faded])


def specks_of(trainer: Path, video: Path, covers: list[Tensor], folder: Path) -> Tensor:
    planes = [torch.from_numpy(plane.copy()).float() for plane in read_y4m(video)]
    contrast, paths = one_of([1, spread(0.3, 1)]), [folder / "dustless.y4m", folder / "dusty.y4m"]
    write_faded(paths[0], planes, contrast)
    paint(planes[0], planes[1:], covers)
    write_faded(paths[1], planes, contrast)
    specks = torch.tensor(array("f", subprocess.check_output([trainer, "dust", *paths])))
    specks = specks.view(-1, FACTS + 2)
    specks[:, FACTS:] /= contrast * contrast
    return specks


def rains(specks: Tensor) -> bool:
    """Nothing tells rain from dust, and it would teach that crowded specks are picture."""
    sudden = specks[:, HEIGHT] - specks[:, MISFIT] > 1.1
    return int((sudden & (specks[:, -1] > specks[:, -2])).sum()) > MOST_DROPS


def find_specks(trainer: Path, videos: list[Path]) -> Tensor:
    covers = [random_cover() for _ in range(SHAPES)]
    with tempfile.TemporaryDirectory() as folder:
        found = [specks_of(trainer, video, covers, Path(folder)) for video in videos]
    return torch.cat([specks for specks in found if not rains(specks)])


def train(specks: Tensor) -> nn.Module:
    facts, left, filled = specks.split([FACTS, 1, 1], 1)
    is_dust = (filled < left).float()
    weights = (left - filled).abs() ** SIZE_POWER * torch.where(filled < left, 1, HARM)
    shares = weights.flatten().double().cumsum(0)
    network = nn.Sequential(Layer(FACTS, 32), nn.ReLU(), Layer(32, 16), nn.ReLU(), Layer(16, 1))

    def find_slopes() -> float:
        chosen = torch.searchsorted(shares, torch.rand(BATCH, dtype=torch.double) * shares[-1])
        error = nn.functional.binary_cross_entropy_with_logits(network(facts[chosen]),
                                                               is_dust[chosen])
        error.backward()
        return float(error.item())

    descend("dust", network, STEPS, RATE, find_slopes)
    return network
