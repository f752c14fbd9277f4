"""A dozen kinds of source into the containers: each result is whole, or refused before the work.

With AVD_TEST_FULL=1 that is every container that the program writes, and otherwise the usual ones.
"""

import functools
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from harness import NOISE, PROGRAM, TIMEOUT, TestCase, ffmpeg, ffmpeg_once, main, picture

USUAL = "mp4 mov matroska webm mpegts vob avi mxf dv flv asf ogv yuv4mpegpipe gif".split()
# These write a checksum or bare pixels, which nothing can open.
UNREADABLE = "crc framecrc framehash framemd5 hash md5 mkvtimestamp_v2 null rawvideo streamhash " \
             "uncodedframecrc a64".split()


def sound(seconds: float = 0.48, rate: int = 48000) -> str:
    return f"-f lavfi -i sine=r={rate}:d={seconds}"


def noisy(size: str = "96x64", frames: int = 12) -> str:
    return f"{picture(size, frames)},{NOISE}"


GAP = "-vf setpts=PTS+gte(N\\,6)*0.6/TB -fps_mode passthrough"
SOURCES = {
    "phone.mp4": f"{noisy()} {sound(rate=44100)} -c:v libx264 -c:a aac",
    "editor.mov": f"{noisy()} {sound()} -c:v prores_ks -c:a pcm_s24le -timecode 01:00:00:00",
    "short-sound.mov": f"{noisy(frames=25)} {sound(0.2)} -c:v mjpeg -c:a pcm_s16le",
    "long-sound.mkv": f"{noisy()} {sound(1.2)} -c:v ffv1 -c:a flac",
    "late-sound.mkv": f"{noisy(frames=50)} -itsoffset 0.5 {sound(1.48)} -c:v mpeg4 -c:a ac3",
    "late-picture.mkv": f"-itsoffset 0.4 {noisy()} {sound(0.88)} -c:v mpeg4 -c:a mp2",
    "gap.mp4": f"{noisy()} {sound(1.08)} {GAP} -c:v libx264 -c:a aac",
    "film.mkv": f"{noisy()} {sound()} -i cues.srt -map 0 -map 1 -map 1 -map 2 -c:v libx264 "
                "-c:a:0 aac -c:a:1 ac3 -ac:a:1 6",
    "broadcast.ts": f"{noisy()} {sound()} -vf setfield=tff -flags +ildct -c:v mpeg2video -c:a mp2",
    "tape.avi": f"{noisy('720x576', 4)} {sound(0.16)} -ac 2 -aspect 4:3 -pix_fmt yuv420p "
                "-c:v dvvideo -c:a pcm_s16le",
    "two-pictures.mkv": f"{noisy()} -map 0 -map 0 -c:v libx264",
    "odd.mkv": f"{noisy('97x65')} -pix_fmt yuv420p10le -c:v ffv1",
    "animation.gif": noisy(),
}


class Contents(NamedTuple):
    frames: list[int]  # of each picture
    seconds: float  # from the longest picture's first frame to its last
    sounds: list[tuple[float, float]]  # each one's start and end, counted from the earliest stream
    subtitles: int


def contents(name: str, *options: str) -> Contents:
    entries = ("stream=index,codec_type,sample_rate,r_frame_rate:"
               "frame=stream_index,best_effort_timestamp_time,nb_samples")
    found = json.loads(subprocess.run(
        ["ffprobe", "-v", "quiet", "-of", "json", "-show_entries", entries, *options, name],
        stdout=subprocess.PIPE, timeout=TIMEOUT).stdout)
    every = found.get("frames", [])

    def frames_of(kind: str) -> list[tuple[Any, list[Any]]]:
        return [(stream, [f for f in every if f.get("stream_index") == stream["index"]])
                for stream in found.get("streams", []) if stream["codec_type"] == kind]

    def times(frames: list[Any]) -> list[float]:
        return [float(f[key]) for f in frames for key in f if key == "best_effort_timestamp_time"]

    pictures = frames_of("video")
    shown = times(max((frames for _, frames in pictures), key=len, default=[]))
    zero = min(times(every), default=0)
    sounds = []
    for stream, frames in frames_of("audio"):
        start = min(times(frames), default=zero) - zero
        sounds.append((start, start + sum(f["nb_samples"] for f in frames) /
                       max(int(stream["sample_rate"]), 1)))
    return Contents([len(frames) for _, frames in pictures],
                    max(shown) - min(shown) if shown else -1, sounds, len(frames_of("subtitle")))


@functools.cache
def containers() -> list[str]:
    if not os.environ.get("AVD_TEST_FULL"):
        return USUAL
    muxers = re.findall(r"^  E.? +(\w+)", ffmpeg_once("-muxers").decode(), re.M)
    return [name for name in muxers if name != "image2" and subprocess.run(
        [PROGRAM, "-f", name, "missing", "out"], stderr=subprocess.DEVNULL).returncode == 1]


class Matrix(TestCase):
    def check(self, source: str, before: Contents, container: str) -> bool:
        """Returns whether the file has been written."""
        output = f"out.{container}"
        command = [PROGRAM, "-s0", "--progress=json", "-f", container, source, output]
        # FFmpeg 5.1's muxer leaks 64 bytes when QuickTime's sound has become FLAC.
        leaks = container == "mp4" and source.endswith(".mov")
        result = subprocess.run(command, stderr=subprocess.PIPE, timeout=TIMEOUT,
                                env={**os.environ, "ASAN_OPTIONS": f"detect_leaks={not leaks:d}"})
        events = [json.loads(line) for line in result.stderr.splitlines()]
        said = "\n".join(event["text"] for event in events if event["event"] == "message")
        if result.returncode:
            self.assertEqual((result.returncode, events[-1]["frames"]), (1, 0), said)
            self.assertFalse(Path(output).exists())
            return False
        if container in UNREADABLE:
            return True

        demuxer = {"m4v": "m4v", "mjpeg": "mjpeg", "h261": "h261", "filmstrip": "filmstrip",
                   "h263": "h263", "obu": "obu"}.get(container)
        after = contents(output, *(["-f", demuxer] if demuxer else []))
        if container == "webp" and after.frames in [[], [0]]:  # not every FFmpeg reads animations
            after = after._replace(frames=[Path(output).read_bytes().count(b"ANMF")])
        self.assertIn(events[-1]["frames"], after.frames, said)
        self.assertGreaterEqual(events[-1]["frames"], before.frames[0], said)
        if after.seconds >= 0 and container not in ["image2pipe", "fits", "ico", "mpjpeg"]:
            untimed = 0.08 if container == "avi" else 0  # the last two, if frames are reordered
            self.assertGreater(after.seconds, before.seconds - 0.1 - untimed, said)
            if "repeating frames" not in said and container != "avi":
                self.assertLess(after.seconds, before.seconds + 0.1, said)

        others = len(before.frames) - 1 + len(before.sounds) + before.subtitles
        if dropped := len(re.findall("dropping stream .* cannot hold", said)):
            self.assertEqual((dropped, after.sounds), (others, []), said)
            return True
        self.assertEqual((len(after.sounds), after.subtitles),
                         (len(before.sounds), before.subtitles), said)
        self.assertGreaterEqual(len(after.frames), len(before.frames), said)
        for (start, end), (new_start, new_end) in zip(before.sounds, after.sounds):
            self.assertLess(new_start, start + 0.1, said)
            self.assertGreater(new_end, end - 0.1, said)
        return True

    def send(self, source: str) -> None:
        self.need_encoder("libx264")
        Path("cues.srt").write_text("1\n00:00:00,100 --> 00:00:00,300\nHello\n")
        ffmpeg(f"{SOURCES[source]} {source}")
        before, written = contents(source), set()
        for container in containers():
            with self.subTest(container):
                if self.check(source, before, container):
                    written.add(container)
        self.assertLessEqual({"matroska", "mp4", "yuv4mpegpipe"}, written)


for name in SOURCES:
    setattr(Matrix, "test_" + re.sub(r"\W", "_", name), lambda self, name=name: self.send(name))

if __name__ == "__main__":
    main()
