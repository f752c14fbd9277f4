"""Takes files apart without libav, to see what is really in them."""

import re
import struct
import zlib
from pathlib import Path
from typing import Iterator

# The bytes before the children, in the boxes that have some.
PREFACES = {"stsd": 8, "avc1": 78, "hvc1": 78, "dvh1": 78, "av01": 78, "meta": 4}
ENTRY = "moov/trak/mdia/minf/stbl/stsd"


def box(kind: str, body: bytes = b"") -> bytes:
    return struct.pack(">I", len(body) + 8) + kind.encode("latin1") + body


def boxes(data: bytes) -> Iterator[tuple[str, bytes]]:
    while len(data) >= 8:
        size = int.from_bytes(data[:4], "big")
        assert 8 <= size <= len(data), data[:8]
        yield data[4:8].decode("latin1"), data[8:size]
        data = data[size:]


def find_boxes(name: str, path: str) -> list[bytes]:
    """The bodies of all the boxes at a path such as moov/trak."""
    found, parent = [Path(name).read_bytes()], ""
    for wanted in path.split("/"):
        found = [body for data in found for kind, body in boxes(data[PREFACES.get(parent, 0):])
                 if kind == wanted]
        parent = wanted
    return found


def add_box(name: str, path: str, new: bytes) -> None:
    """To the first box at that path, in a file whose index comes last."""
    def within(data: bytes, steps: list[str]) -> bytes:
        if not steps:
            return data + new
        children = list(boxes(data))
        at = [kind for kind, _ in children].index(steps[0])
        kind, body = children[at]
        skip = PREFACES.get(kind, 0)
        children[at] = kind, body[:skip] + within(body[skip:], steps[1:])
        return b"".join(box(*child) for child in children)

    Path(name).write_bytes(within(Path(name).read_bytes(), path.split("/") if path else []))


def replace_in(name: str, old: bytes, new: bytes) -> None:
    data = Path(name).read_bytes()
    assert old in data and len(old) == len(new)
    Path(name).write_bytes(data.replace(old, new))


def png_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def jpeg_segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 255, marker, len(body) + 2) + body


def nal_unit(header: bytes, payload: bytes) -> bytes:
    return b"\0\0\0\1" + header + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload + b"\x80")


def sei_unit(hevc: bool, kind: int, message: bytes) -> bytes:
    size = b"\xff" * (len(message) // 255) + bytes([len(message) % 255])
    return nal_unit(b"\x4e\1" if hevc else b"\6", bytes([kind]) + size + message)
