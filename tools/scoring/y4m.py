"""8-bit 4:2:0 y4m files as arrays."""

from pathlib import Path

import numpy as np

from .commands import Failure

Planes = list[np.ndarray]  # Y, U and V, each frames x height x width

FRAME_MARK = b"FRAME\n"


def read_y4m(path: Path) -> Planes:
    header, _, body = path.read_bytes().partition(b"\n")
    fields = {word[:1]: word[1:] for word in header.split()[1:]}
    width, height = int(fields.get(b"W", 0)), int(fields.get(b"H", 0))
    shapes = [(height, width)] + [((height + 1) // 2, (width + 1) // 2)] * 2
    sizes = [rows * columns for rows, columns in shapes]
    frame_size = len(FRAME_MARK) + sum(sizes)
    if not width or not height or not body or len(body) % frame_size:
        raise Failure(f"{path}: not whole frames of 8-bit 4:2:0 y4m")
    frames = np.frombuffer(body, np.uint8).reshape(-1, frame_size)
    parts = np.split(frames[:, len(FRAME_MARK):], np.cumsum(sizes)[:2], axis=1)
    return [part.reshape(-1, *shape) for part, shape in zip(parts, shapes)]


def write_y4m(path: Path, planes: Planes) -> None:
    _, height, width = planes[0].shape
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F30:1 Ip A1:1 C420jpeg\n".encode())
        for frame in zip(*planes):
            file.write(FRAME_MARK + b"".join(plane.tobytes() for plane in frame))
