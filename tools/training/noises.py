"""Noise drawn from wide families, and what encoders then make of it."""

import math
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, conv2d, interpolate

from scoring.commands import ffmpeg

from .chance import between, blurred, field, happens, one_of, rectangle, spread

TO_YUV = torch.tensor([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]])


def grain(shape: torch.Size, width: float) -> Tensor:
    """Sometimes drawn out along the lines, with clouds in it, or sharpened."""
    stretch = spread(2, 8) if happens(0.13) else 0
    noise = field(shape, 0 if stretch else width, max(width, 0.5) * stretch or width)
    if happens(0.2):
        size = spread(1.5, 6)
        noise += between(0.2, 1) * field(shape, size, size)
    if happens(0.08):
        noise += between(0.5, 2) * (noise - blurred(noise, 1, 1))
    return noise / noise.std()


def gaussian(scene: Tensor, enlarged: float) -> Tensor:
    """Chroma's is made at half size, and so keeps its spectrum when it is subsampled."""
    frames, _, height, width = scene.shape
    white = happens(0.25) and not enlarged
    luma = grain(scene[:, 0].shape,
                 0 if white else enlarged or one_of([between(0.3, 0.9), between(0.5, 3)]))
    chroma = grain(torch.Size((frames, 2, height // 2, width // 2)),
                   0 if white else between(0.4, 1.5) + enlarged / 3)
    chroma = interpolate(chroma, scale_factor=2) * (1 if white else spread(0.25, 1.1))
    noise = torch.cat([luma[:, None], chroma], 1)
    if not white and happens(0.55):
        light = (scene[:, :1] / 255).clamp(0, 1)
        curve = torch.exp(one_of([-1, -1, 1]) * between(0.3, 1.6) * (light - 0.45)
                          - one_of([0, 0, between(0, 3)]) * (light - 0.45) ** 2)
        noise[:, :one_of([1, 3])] *= curve
    return noise


def sensor(scene: Tensor) -> Tensor:
    """Shot and read noise behind a Bayer filter, through a camera's colour and gamma."""
    def mixed(matrix: Tensor, planes: Tensor) -> Tensor:
        return torch.einsum("ij,tjyx->tiyx", matrix, planes)

    offset = torch.tensor([16.0, 128, 128])[:, None, None]
    rgb = mixed(TO_YUV.inverse(), (scene - offset) / 220).clamp(between(0.04, 0.15), 1)
    sites = torch.zeros(3, *scene.shape[2:])
    sites[0, ::2, ::2] = sites[2, 1::2, 1::2] = 1
    sites[1, ::2, 1::2] = sites[1, 1::2, ::2] = 1
    gains = torch.tensor([between(1.3, 2.5), 1, between(1.2, 2.2)])[:, None, None]
    sensed = (rgb * rgb * gains + spread(0.003, 0.1)).sqrt() * torch.randn_like(scene[:, :1])
    square = torch.tensor([[0.25, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 0.25]])
    cross = torch.tensor([[0, 0.25, 0], [0.25, 1, 0.25], [0, 0.25, 0]])
    filled = conv2d(sensed * sites, torch.stack([square, cross, square])[:, None], padding=1,
                    groups=3)
    saturation = between(0.3, 1.1)
    colour = torch.eye(3) * (1 + saturation) - saturation / 3
    noise = mixed(TO_YUV, mixed(colour, filled) / (rgb + between(0.1, 0.5)) ** 1.2)
    if happens(0.4):  # the camera's own filter
        noise[:, 1:] = blurred(noise[:, 1:], *2 * [spread(1, 4)])
        noise[:, 0] = blurred(noise[:, 0], *2 * [between(0.2, 0.9)])
    return noise / noise[:, 0].std()


def unevenness(height: int, width: int) -> Tensor:
    y, x = torch.linspace(-1, 1, height)[:, None], torch.linspace(-1, 1, width)
    level = torch.ones(height, width)
    if happens(0.5):
        level *= 0.6 * (1 + between(0.3, 1.3) * (x * x + y * y))
    else:
        level *= torch.exp(between(0, 0.5) * field((height, width), 30, 30))
    if happens(0.6):
        mask = rectangle(height, width)
        level *= 1 - one_of([1, 1, between(0.4, 1)]) * one_of([mask, 1 - mask])
    return level


def random_noise(scene: Tensor, least: float, most: float, enlarged: float) -> Tensor:
    """`enlarged` is the width of a grain as in a large scan, or else 0."""
    noise = sensor(scene) if happens(0.35) and not enlarged else gaussian(scene, enlarged)
    frames, _, height, width = noise.shape
    if happens(0.26):
        kept = between(0.2, 0.8)
        for frame in range(1, frames):
            noise[frame] = kept * noise[frame - 1] + math.sqrt(1 - kept * kept) * noise[frame]
    if happens(0.1):
        for shape in (height, width), (width,), (frames, height, 1):
            noise[:, 0] += one_of([0, between(0.3, 1.1), between(0.3, 1.1)]) * torch.randn(shape)
    if happens(0.2):
        noise *= unevenness(height, width)
    return noise * spread(least, most)


def subsampled(scene: Tensor, aliased: bool) -> list[Tensor]:
    chroma = scene[:, 1:, ::2, ::2] if aliased else avg_pool2d(scene[:, 1:], 2)
    return [plane.round().clamp(0, 255).byte() for plane in (scene[:, 0], *chroma.unbind(1))]


def random_encoder() -> str:
    crf, keys = one_of([between(14, 33), between(22, 30)]), one_of([12, 15, 30, 250, 250])
    camera = f"-bf 0 -g {keys} {one_of(['', '-tune psnr'])}"
    x264 = f"libx264 -crf {crf:.1f} -preset {one_of(['veryfast', 'medium'])} "
    return one_of([
        *4 * [x264 + camera], *4 * [x264],
        f"libx265 -crf {crf:.1f} -preset superfast -x265-params log-level=none:pools=none",
        f"libvpx-vp9 -crf {int(crf) + 6} -b:v 0 -deadline realtime -cpu-used 6",
        f"{one_of(['mpeg2video', 'mpeg4'])} -q:v {int(between(2, 10))} -bf 2 -g 15",
        f"mjpeg -q:v {int(between(2, 10))} -strict -1" if happens(0.5) else x264 + "-g 1",
    ])


def compress(video: Path) -> None:
    coded = video.with_suffix(".nut")
    ffmpeg("-i", video, "-pix_fmt", "yuv420p", "-c:v", *random_encoder().split(), "-threads", 1,
           coded)
    ffmpeg("-threads", 1, "-i", coded, "-fps_mode", "passthrough", "-f", "yuv4mpegpipe", "-strict",
           -1, video)
    coded.unlink()
