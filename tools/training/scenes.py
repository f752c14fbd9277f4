"""Clean clips: crops of videos, and photographs in layers that move."""

import subprocess
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample, interpolate

from scoring.commands import FFMPEG

from .chance import between, blurred, field, happens, one_of, rectangle, spread

FRAMES, HEIGHT, WIDTH = 24, 160, 256
PHOTO_EXTENSIONS = {".jpg", ".jpeg", ".png", ".tif"}
BLACK = torch.tensor([16.0, 128.0, 128.0])[:, None, None]

# A scene is frames x 3 x height x width: Y, U and V at full size, in 8-bit steps.


def read_source(path: Path) -> Tensor:
    """Large ones are reduced, which takes away most of their own noise and compression."""
    size = "'if(gt(iw,{0}),min(iw/2,{1}),iw)':-2".format(
        *((1200, 1280) if path.suffix.lower() in PHOTO_EXTENSIONS else (600, 480)))
    stream = subprocess.check_output(
        [*FFMPEG, "-v", "fatal", "-i", str(path), "-frames:v", "120", "-fps_mode", "passthrough",
         "-vf", f"scale={size}:out_range=tv", "-pix_fmt", "yuv444p", "-f", "yuv4mpegpipe", "-"])
    header, _, body = stream.partition(b"\n")
    width, height = (int(word[1:]) for word in header.split()[1:3])
    frames = torch.frombuffer(bytearray(body), dtype=torch.uint8).view(-1, 6 + 3 * width * height)
    return frames[:, 6:].reshape(-1, 3, height, width)


def video_crop(video: Tensor) -> Tensor:
    count, _, height, width = video.shape
    steps = torch.arange(FRAMES) * one_of([1, 1, 2] if count > 48 else [1])
    steps = (steps + int(between(0, max(count - int(steps[-1]), 1)))) % (2 * count - 2)
    least = max(HEIGHT / height, WIDTH / width)
    scale = max(one_of([1, 1, between(least, 1), between(1, 2)]), least)
    rows, columns = int(HEIGHT / scale), int(WIDTH / scale)
    top, left = int(between(0, height - rows)), int(between(0, width - columns))
    crop = video[torch.minimum(steps, 2 * count - 2 - steps), :, top:top + rows,
                 left:left + columns].float()
    result: Tensor = crop if scale == 1 else interpolate(crop, (HEIGHT, WIDTH), mode="bicubic")
    return result


def camera_path(speed: float, rigid: bool = False) -> Tensor:
    """For each frame and pixel, its x and y in a layer."""
    time = torch.arange(FRAMES, dtype=torch.float32)[:, None, None] - FRAMES / 2
    y, x = torch.meshgrid(torch.arange(HEIGHT) - HEIGHT / 2, torch.arange(WIDTH) - WIDTH / 2,
                          indexing="ij")
    turn, zoom = (speed * between(-1, 1) * one_of([0, 0.002, 0.006]) for _ in range(2))
    shake, ripple = one_of([0, 0, 0.3]) * speed, one_of([0, 0, 0.2, 0.6]) * min(speed, 2)
    ripple *= one_of([0, 0.1, 0.3]) if rigid else 1
    width = spread(3, 30)
    places = []
    for own, other in ((x, -y), (y, x)):
        place = own + time * (speed * between(-1, 1) + zoom * own + turn * other)
        place = place + shake * torch.randn(FRAMES, 1, 1).cumsum(0)
        if ripple:
            phase = 3 * field((HEIGHT, WIDTH), width, width)
            place = place + 2 * ripple * torch.sin(phase + time * between(0.1, 0.6))
        places.append(place)
    return torch.stack(places, -1)


def sampled(picture: Tensor, places: Tensor) -> Tensor:
    height, width = picture.shape[-2:]
    grid = (places * torch.tensor([2 / width, 2 / height])).view(1, -1, WIDTH, 2)
    flat = grid_sample(picture[None], grid, padding_mode="reflection", align_corners=False)
    return flat.view(-1, FRAMES, HEIGHT, WIDTH).transpose(0, 1)


def photo_layer(photo: Tensor, places: Tensor) -> Tensor:
    """Steps of over a pixel leave aliasing in it, as many cameras do."""
    picture = photo[0].float()
    if picture.shape[-1] > 1000 and happens(0.4):
        picture = avg_pool2d(picture, 2)
    centre = torch.tensor([between(-0.3, 0.3) * picture.shape[side] for side in (2, 1)])
    return sampled(picture, places * one_of([spread(0.4, 1), spread(1, 2.2), 1.5]) + centre)


def layered(photos: list[Tensor]) -> Tensor:
    scene = photo_layer(one_of(photos), camera_path(0 if happens(0.25) else spread(0.1, 8)))
    for _ in range(one_of([0, 1, 1, 2])):
        places, size = camera_path(spread(0.5, 10)), spread(3, 25)
        cover = (size * (field((1, 256, 256), size, size) - between(0.2, 1.2))).clamp(0, 1)
        scene = torch.lerp(scene, photo_layer(one_of(photos), places), sampled(cover, places))
    return scene


def sharp_pan(photos: list[Tensor]) -> Tensor:
    """Dense detail behind a lens that outresolves the sensor. Its aliasing flickers like noise."""
    pictures = [one_of(photos)[0].float() for _ in range(3)]
    picture = max(pictures, key=lambda picture: detail(picture[None, :1]))
    centre = torch.tensor([between(-0.25, 0.25) * picture.shape[side] for side in (2, 1)])
    step = between(1.2, 3 if picture.shape[-1] > 1000 else 1.8)
    scene = sampled(picture, camera_path(spread(0.3, 4), True) * step + centre)
    scene = blurred(scene, *2 * [between(0, 0.6)])
    scene += between(0, 1.2) * (scene - blurred(scene, 1.2, 1.2))
    mean = scene.mean((0, 2, 3), keepdim=True)
    return mean + (scene - mean) * min(spread(6, 20) / (detail(scene[:, :1]) + 0.1), 2)


def collage() -> Tensor:
    """Spots and strokes of all sizes, heaped up: a picture without a flat place."""
    side, saturation, smallest = 512, spread(3, 45), spread(1.2, 5)
    picture = torch.full((3, side, side), 128.0)
    for size in [smallest * 1.5 ** (step / 2) for step in range(11, -1, -1)]:
        widths = one_of([(size, size), (size, size), (size, size / 4), (size / 4, size)])
        shape = field((side, side), *widths)
        cover = shape.abs() < 0.3 / size if happens(0.25) else shape > between(0.6, 1.5)
        colour = field((3, side, side), 2 * size, 2 * size)
        colour = 128 + colour * torch.tensor([45, saturation, saturation])[:, None, None]
        picture = torch.where(cover, colour, picture)
    picture = blurred(picture, *2 * [between(0.2, 0.9)])
    return (128 + (picture - 128) * spread(0.3, 1))[None]


def page() -> Tensor:
    """Lines of marks like print, which stand still, scroll or jump."""
    size = one_of([1, 1, 2])
    y, x = torch.arange(4 * HEIGHT)[:, None] // size, torch.arange(WIDTH) // size
    marks = (torch.rand(4 * HEIGHT, WIDTH) < between(0.2, 0.5))[y, x].float()
    marks *= (y % int(between(11, 20)) < 9) & ((x + y // 16 * 7) % int(between(20, 60)) > 6)
    if happens(0.5):
        marks = blurred(marks, 0.5, 0.5)
    speed = one_of([0, 0, 1, 3, 16])
    shown = torch.stack([marks[t * speed:t * speed + HEIGHT] for t in range(FRAMES)])[:, None]
    paper = BLACK + torch.tensor([one_of([219.0, 200.0, 10.0]), 0, 0])[:, None, None]
    return paper + shown * (torch.tensor([251.0, 256, 256])[:, None, None] - 2 * paper)


def rain(hard_ends: bool) -> Tensor:
    """Streaks or flakes that are new in every frame, or stars that stay."""
    lasting = happens(0.25)
    drops = (torch.rand(1 if lasting else FRAMES, HEIGHT, WIDTH) < spread(0.0005, 0.012)).float()
    length = 0.4 if lasting or happens(0.25) else between(1.5, 7)
    drops = blurred(drops * torch.rand_like(drops), length, between(0.4, 0.9))
    if hard_ends:
        drops = (drops > drops.flatten().topk(20).values[-1] / 4) * between(0.3, 1) * drops.max()
    return drops * spread(25, 130) / drops.flatten().topk(20).values[-1].clamp(min=1e-3)


def detail(scene: Tensor) -> float:
    return float(scene[::8].diff(dim=-1).abs().mean())


def random_scene(videos: list[Tensor], photos: list[Tensor], drawn: bool) -> Tensor:
    """Of a few crops the most detailed is taken, since footage that is clean is often soft."""
    if drawn:
        photos = [collage()]
    filmed = not drawn and (happens(0.45) or not photos)
    if not filmed and happens(0.5):
        scene = sharp_pan(photos)
    else:
        scene = max((video_crop(one_of(videos)) if filmed else layered(photos)
                     for _ in range(one_of([1, 2, 3]))), key=detail)
        if happens(0.5):
            scene += between(0.3, 1.8) * (scene - blurred(scene, 0.9, 0.9))
    scene = scene.flip([axis for axis in (0, 2, 3) if happens(0.5)])
    if filmed:  # its chroma has been enlarged, and will be reduced again
        scene[:, 1:] += between(0.4, 1.5) * (scene[:, 1:] - blurred(scene[:, 1:], 1.3, 1.3))
    if happens(0.3):  # colour in the finest detail
        scene[:, 1:] += 0.35 * torch.randn(2, 1, 1) * (scene - blurred(scene, 6, 6))[:, :1]
    if happens(0.12):  # a trace of interlacing, which makes texture shimmer
        scene[1:, :, ::2] = torch.lerp(scene[1:, :, ::2], scene[:-1, :, ::2], between(0.1, 0.5))
    scene[:, 1:] = 128 + (scene[:, 1:] - 128) * one_of([1, spread(1, 2.5)])
    light = torch.full((FRAMES, 1, 1, 1), spread(0.25, 1.3) if happens(0.25) else 1.0)
    if happens(0.12):
        light = light * one_of([1 + between(0.01, 0.06) * torch.randn_like(light),
                                torch.linspace(between(0.2, 1), 1, FRAMES).view_as(light)])
    scene = BLACK + (scene - BLACK) * light
    if happens(0.08):
        scene[:, 0] += rain(False)
    return page() if happens(0.025) else scene


def fluttering(scene: Tensor) -> Tensor:
    """As leaves do in the wind, and edges in warm air: too finely for any motion search."""
    width, kept = spread(1.2, 8), between(0, 0.7)
    shifts = field((FRAMES, 2, HEIGHT, WIDTH), width, width)
    shifts[1:] += kept * shifts[:-1].clone()
    shifts *= spread(0.04, 0.25) * (one_of([0.3, 3]) + field((HEIGHT, WIDTH), 25, 25)).clamp(0, 1)
    y, x = torch.meshgrid(torch.arange(HEIGHT), torch.arange(WIDTH), indexing="ij")
    places = torch.stack([(x + shifts[:, 0]) / (WIDTH - 1), (y + shifts[:, 1]) / (HEIGHT - 1)], -1)
    return grid_sample(scene, 2 * places - 1, "bicubic", "border", True)


def with_soft_colour(scene: Tensor) -> Tensor:
    """As most cameras and codecs leave it."""
    return torch.cat([scene[:, :1], blurred(scene[:, 1:], *2 * [between(0.9, 2.2)])], 1)


def with_missiles(scene: Tensor) -> Tensor:
    """Balls and limbs: small things that move too fast to be followed."""
    time = torch.arange(FRAMES)[:, None, None] - FRAMES / 2
    for _ in range(one_of([1, 2, 4])):
        speed, swing = spread(3, 25), between(0.1, 0.6)
        x, y = (torch.arange(side).view(shape) - between(0.2, 0.8) * side
                - between(-1, 1) * min(speed / swing, side / 2)
                * torch.sin(swing * time + between(0, 7))
                for side, shape in ((WIDTH, (1, -1)), (HEIGHT, (-1, 1))))
        angle = between(0, 7) + between(-0.3, 0.3) * time
        along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
        distance = torch.hypot((along.abs() - one_of([0, spread(4, 30)])).relu(), across)
        cover = ((spread(2, 9) - distance) / spread(1, 4) + 0.5).clamp(0, 1)
        colour = torch.tensor([between(30, 225), between(100, 156), between(100, 156)])
        scene = torch.lerp(scene, colour[:, None, None], cover[:, None])
    return scene


def deceptive_scene(videos: list[Tensor], photos: list[Tensor]) -> Tensor:
    """Picture that looks like noise."""
    if happens(0.3):
        return page()
    scene = random_scene(videos, photos, False)
    scene[:, 0] += rain(happens(0.3))
    return scene


def random_surround(scene: Tensor) -> tuple[Tensor, Tensor]:
    """What an editor puts around a clip, which has no noise, and the mask of the clip itself."""
    kind = one_of(["bars", "blur", "blur", "page"])
    surround = (blurred(scene, 8, 8) if kind == "blur" else page() if kind == "page"
                else BLACK.expand_as(scene))
    return surround, rectangle(HEIGHT, WIDTH)
