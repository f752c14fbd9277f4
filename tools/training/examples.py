"""Pairs of a clean and a noisy clip. Each depends only on the footage and on its number."""

import multiprocessing
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from scoring.commands import Failure
from scoring.y4m import write_y4m

from .chance import between, happens
from .noises import compress, random_noise, subsampled
from .scenes import (deceptive_scene, fluttering, random_scene, random_surround, read_source,
                     with_missiles, with_soft_colour)

CHANGES: list[list[Callable[[Tensor], Tensor]]] = [
    [with_soft_colour], [fluttering], [], [with_missiles, with_soft_colour], []]

# Forked workers inherit these.
videos: list[Tensor] = []
photos: list[Tensor] = []


def paths_of(folder: Path, number: int) -> tuple[Path, Path]:
    return folder / f"{number}-clean.y4m", folder / f"{number}-noisy.y4m"


def make_example(folder: Path, number: int) -> None:
    torch.manual_seed(number)
    deceptive = number % 10 == 7 or number % 20 == 2
    clean = (deceptive_scene(videos, photos) if deceptive
             else random_scene(videos, photos, number % 5 == 4))
    for change in CHANGES[number % len(CHANGES)]:
        clean = change(clean)
    clean = clean.clamp(0, 255)
    compressed = happens(0.42)
    noisy = clean
    if not happens(0.7 if deceptive else 0.08 if compressed else 0.2):
        enlarged = between(1.8, 5.5) if number % 12 == 9 else 0
        noisy = clean + random_noise(clean, *((2, 14) if compressed else (1.5, 30)), enlarged)
    if happens(0.12):
        surround, mask = random_surround(clean)
        clean, noisy = (torch.lerp(surround, inset, mask) for inset in (clean, noisy))

    clean_path, noisy_path = paths_of(folder, number)
    draft = folder / f"{number}-draft.y4m"
    aliased = happens(0.25)
    for path, scene in (clean_path, clean), (draft, noisy):
        write_y4m(path, [plane.numpy() for plane in subsampled(scene, aliased)])
    if compressed:
        compress(draft)
    draft.rename(noisy_path)


def make_examples(footage: Path, folder: Path, count: int) -> list[tuple[Path, Path]]:
    """Those that the folder has already are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [(folder, n) for n in range(count) if not paths_of(folder, n)[1].exists()]
    if missing:
        torch.set_num_threads(1)
        for source in map(read_source, sorted(footage.iterdir())):
            (videos if len(source) > 1 else photos).append(source)
        if not videos:
            raise Failure(f"{footage}: no videos")
        with multiprocessing.get_context("fork").Pool() as pool:
            pool.starmap(make_example, missing, 1)
    return [paths_of(folder, number) for number in range(count)]
