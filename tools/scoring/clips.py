"""Finding clean clips, and keeping their noisy versions."""

import os
import tempfile
import zlib
from pathlib import Path

from .commands import Failure, ffmpeg
from .noise import COMPRESSED, Noise, degrade
from .y4m import read_y4m, write_y4m

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "avdenoise-benchmark"
EXTENSIONS = {".avi", ".mkv", ".mov", ".mp4", ".nut", ".webm", ".y4m"}


def find_clips(path: Path) -> list[Path]:
    """Those in a folder, or else the file itself."""
    if not path.is_dir():
        return [path]
    clips = sorted(entry for entry in path.iterdir() if entry.suffix.lower() in EXTENSIONS)
    if not clips:
        raise Failure(f"{path}: no clips")
    return clips


def cached_pair(clip: Path, noise: Noise) -> tuple[Path, Path]:
    """The clip as a clean and a noisy y4m file, made on first use."""
    cache = CACHE / f"{zlib.crc32(clip.read_bytes()):08x}"
    cache.mkdir(parents=True, exist_ok=True)
    clean, noisy = cache / "clean.y4m", cache / f"{clip.stem}-{noise.model}{noise.sigma:g}.y4m"
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        draft, coded = Path(folder, "draft.y4m"), Path(folder, "coded.mkv")
        if not clean.exists():
            ffmpeg("-i", clip.resolve(), "-fps_mode", "passthrough", "-pix_fmt", "yuv420p", draft)
            draft.rename(clean)
        if noise.model == "clean":
            return clean, clean
        if not noisy.exists():
            write_y4m(draft, degrade(read_y4m(clean), noise, zlib.crc32(noisy.name.encode())))
            if noise.model in COMPRESSED:
                ffmpeg("-i", draft, "-c:v", "libx264", *COMPRESSED[noise.model][1].split(),
                       "-threads", 1, coded)
                ffmpeg("-i", coded, "-fps_mode", "passthrough", draft)
            draft.rename(noisy)
    return clean, noisy
