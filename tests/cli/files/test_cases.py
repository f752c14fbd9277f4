"""Every row of cases.tsv: each ordinary file is denoised into a file of its own kind."""

import json
import math
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, Callable

from harness import TIMEOUT, Result, TestCase, generated_files, main

FILES = generated_files("ordinary")

KEPT_OF_EVERY_STREAM = ["codec_type", "disposition", "sample_rate", "channels"]
KEPT_OF_VIDEO = ["codec_name", "width", "height", "pix_fmt", "sample_aspect_ratio", "color_range",
                 "color_space", "color_transfer", "color_primaries", "chroma_location"]
KEPT_SIDE_DATA = ["Display Matrix", "Mastering display metadata", "Content light level metadata"]
# These describe the writing of the file, not its content.
STALE_TAGS = re.compile(r"encoder|duration|bps|number_of_|_statistics_|major_brand|minor_version|"
                        r"compatible_brands|vendor_id|.*_umid|.*uid$|.*_version|software|"
                        r"application_", re.I)

OPTIONS = {"vhs-unflagged.avi": ["--field-order", "tff"]}
# What a file's row asks to be changed, or to be said.
CHANGED = {
    "pal8.png": {"pix_fmt"},
    "vhs-unflagged.avi": {"interlaced_frame"},
}
SAID = {
    "pal8.png": "converting pal8",
    "prores-4444-alpha.mov": "loses bit depth",  # FFmpeg writes ProRes from 10 bits only
}
NOISELESS = ["no-noise.mkv"]
TOO_SMALL_TO_JUDGE = ["2x2.y4m", "17x9.mkv"]


def run(tool: str, name: str, *arguments: str) -> bytes:
    """Runs ffmpeg or ffprobe on a file, a sequence, or an image with a % in its name."""
    options = ["-start_number", "1001"] if "%04d" in name else []
    if "%d" in name:
        options = ["-f", "image2", "-pattern_type", "none"]
    if "alpha.webm" in name and tool == "ffmpeg":
        options = ["-c:v", "libvpx-vp9"]
    return subprocess.run([tool, "-v", "error", *options, "-i", f"file:{name}", *arguments],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True,
                          timeout=TIMEOUT).stdout


class Facts:
    def __init__(self, name: str) -> None:
        found = json.loads(run("ffprobe", name, "-of", "json", "-show_streams", "-show_format",
                               "-show_chapters", "-show_packets", "-show_frames",
                               "-show_data_hash", "md5"))
        self.format, self.streams = found["format"], found["streams"]
        self.chapters = [(round(float(c["start_time"]), 3), round(float(c["end_time"]), 3),
                          c.get("tags")) for c in found["chapters"]]
        self.video = next(s for s in self.streams if s["codec_type"] == "video")
        items = found["packets_and_frames"]
        self.packets = [item for item in items if item["type"] == "packet"]
        self.frames = [item for item in items if item["type"] == "frame"
                       and item["stream_index"] == self.video["index"]]
        self.origin = float(self.frames[0].get("best_effort_timestamp_time", 0))

    def frame_times(self) -> list[float]:
        return [float(frame.get("best_effort_timestamp_time", math.nan)) - self.origin
                for frame in self.frames]

    def field_orders(self) -> list[int]:
        return [frame["interlaced_frame"] * (1 + frame["top_field_first"]) for frame in self.frames]

    def copied(self, index: int) -> tuple[list[str], list[float]]:
        packets = [packet for packet in self.packets if packet["stream_index"] == index]
        if self.streams[index]["codec_tag_string"] == "tx3g":  # empty samples only fill the gaps
            packets = [packet for packet in packets if int(packet["size"]) > 2]
        return ([packet["data_hash"] for packet in packets],
                [float(packet.get("pts_time", math.nan)) - self.origin for packet in packets])

    def side_data(self) -> dict[str, Any]:
        entries = self.video.get("side_data_list", []) + self.frames[0].get("side_data_list", [])
        return {entry["side_data_type"]: {key: as_number(value) for key, value in entry.items()}
                for entry in entries if entry["side_data_type"] in KEPT_SIDE_DATA}


def as_number(value: Any) -> Any:
    match = re.fullmatch(r"(\d+)/(\d+)", str(value))
    return round(int(match[1]) / int(match[2]), 4) if match else value


def tags(holder: dict[str, Any]) -> set[tuple[str, str]]:
    return {(key.lower(), value) for key, value in holder.get("tags", {}).items()
            if not STALE_TAGS.match(key)}


def decode(name: str, graph: str) -> bytes:
    return run("ffmpeg", name, "-map", "0:v:0", "-vf", graph, "-fps_mode", "passthrough",
               "-f", "rawvideo", "-")


def roughness(luma: bytes, width: int) -> float:
    """The typical difference between neighbours, in frames of a picture that is mostly flat."""
    steps = sorted(abs(a - b) for a, b in zip(luma[::7], luma[2 * width + 2::7]))
    smaller = steps[:len(steps) * 8 // 10]
    return sum(smaller) / len(smaller)


class Case(TestCase):
    def fetch(self, path: str) -> str:
        """Copies a file here, so that it is opened by its bare name."""
        folder, _, name = path.partition("/")
        source = FILES / folder / name.partition("/")[0]
        if not source.exists():
            self.skipTest("this machine's tools cannot make the file")
        if source.is_dir():
            shutil.copytree(source, source.name)
        else:
            shutil.copy(source, source.name)
        Path("out", name).parent.mkdir(parents=True)
        return name

    def assert_times(self, actual: list[float], expected: list[float]) -> None:
        self.assertEqual(len(actual), len(expected))
        for got, wanted in zip(actual, expected):
            if not math.isnan(got) and not math.isnan(wanted):
                self.assertAlmostEqual(got, wanted, delta=5e-6)

    def assert_streams_kept(self, before: Facts, after: Facts) -> None:
        self.assertLessEqual(tags(before.format), tags(after.format))
        self.assertEqual(after.chapters, before.chapters)
        self.assertEqual(len(after.streams), len(before.streams))
        for old, new in zip(before.streams, after.streams):
            if old["codec_tag_string"] == "tmcd":  # written anew, under the video's handler name
                del old["tags"]["handler_name"]
            self.assertLessEqual(tags(old), tags(new))
            for key in KEPT_OF_EVERY_STREAM:
                self.assertEqual(new.get(key), old.get(key), key)
            if old is not before.video:
                self.assertEqual(new.get("codec_name"), old.get("codec_name"))
                if old["codec_tag_string"] not in ["tx3g", "text"]:  # these gain a bitrate box
                    self.assertEqual(new.get("extradata_hash"), old.get("extradata_hash"))
                hashes, times = after.copied(new["index"])
                self.assertEqual(hashes, before.copied(old["index"])[0])
                self.assert_times(times, before.copied(old["index"])[1])

    def assert_video_kept(self, name: str, before: Facts, after: Facts) -> None:
        self.assert_times(after.frame_times(), before.frame_times())
        self.assertEqual([(frame["width"], frame["height"]) for frame in after.frames],
                         [(frame["width"], frame["height"]) for frame in before.frames])
        self.assertEqual(after.side_data(), before.side_data())
        keys = set(KEPT_OF_VIDEO)
        if before.video["codec_name"] in ["prores", "dnxhd"]:
            keys.add("profile")
        if name.endswith((".mp4", ".mov")):
            keys.add("codec_tag_string")
        for key in keys - CHANGED.get(name, set()):
            if before.video.get(key, "unknown") not in ["unknown", "unspecified"]:
                self.assertEqual(after.video.get(key), before.video[key], key)
        if "interlaced_frame" not in CHANGED.get(name, set()):
            self.assertEqual(after.field_orders(), before.field_orders())

    def assert_cleaner(self, name: str, before: Facts) -> None:
        width, height = before.frames[0]["width"], before.frames[0]["height"]
        source, result = (decode(file, f"scale={width}:{height},format=gray")
                          for file in (name, f"out/{name}"))
        self.assertEqual(len(result), len(source))
        if name in NOISELESS:
            self.assertLess(math.dist(result, source) / math.sqrt(len(source)), 1)
        elif name not in TOO_SMALL_TO_JUDGE:
            self.assertLess(roughness(result, width), 0.6 * roughness(source, width))

        size = width * height
        frames = [(source[i:i + size], result[i:i + size]) for i in range(0, len(source), size)]
        if name in ["scene-cuts.mkv", "fades.mkv", "duplicated-frames.mkv"]:
            for old, new in frames:
                self.assertAlmostEqual(sum(new) / size, sum(old) / size, delta=0.6)
                if roughness(old, width) > 2:
                    self.assertLess(roughness(new, width), 0.6 * roughness(old, width))
        if name == "letterbox.mkv":
            for old, new in frames:
                self.assertTrue(new[:36 * width] == old[:36 * width])
                self.assertTrue(new[-36 * width:] == old[-36 * width:])
        if "alpha" in name or name == "100%done.png":
            old, new = (decode(file, "alphaextract,format=gray") for file in (name, f"out/{name}"))
            self.assertLessEqual(max(abs(a - b) for a, b in zip(old, new)),
                                 0 if before.video["codec_name"] != "vp9" else 4)

    def good(self, path: str) -> None:
        name = self.fetch(path)
        result = self.denoise(*OPTIONS.get(name, []), "--", name, f"out/{name}")
        if name in SAID:
            self.assertIn(SAID[name], result.stderr.decode())
        else:
            self.assertNotRegex(result.stderr.decode(), "dropping|loses")
        before, after = Facts(name), Facts(f"out/{name}")
        self.assert_streams_kept(before, after)
        self.assert_video_kept(name, before, after)
        self.assert_cleaner(name, before)
        if name == "action-camera.mp4":  # not every ffprobe shows this packet
            self.assertIn(b"stand-in for telemetry", Path("out", name).read_bytes())
        if name in ["phone-portrait.mp4", "fragmented.mp4"]:
            self.denoise("-", "piped.mp4", input=Path(name).read_bytes())
            self.assertTrue(decode("piped.mp4", "null") == decode(f"out/{name}", "null"))

    def damaged(self, path: str) -> None:
        name = self.fetch(path)
        if not name.startswith("cut."):
            self.assert_refused(1, re.escape(name) + ": ", name, "out/out.mkv")
            return
        result: Result = self.denoise("-q", name, f"out/{name}", status=3)
        saved = len(Facts(f"out/{name}").frames)
        self.assert_one_line(result, rf"{name}: .*damaged.* {saved} ")
        self.assertTrue(0 < saved < 24)


def add_case(path: str) -> None:
    check: Callable[[Case, str], None] = Case.good if path.startswith("good/") else Case.damaged
    setattr(Case, "test_" + re.sub(r"[^A-Za-z0-9]+", "_", path), lambda self: check(self, path))


if __name__ == "__main__":
    for row in (FILES / "cases.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        add_case(row.partition("\t")[0])
    main()
