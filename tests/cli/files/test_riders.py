"""Data that rides on frames reaches the packet of the same frame, byte for byte."""

import math
import re
import struct
import subprocess
from pathlib import Path
from typing import Callable

from harness import NOISE, TestCase, ffmpeg, main, picture, pixels, probe, tool
from structure import ENTRY, add_box, box, find_boxes, nal_unit, replace_in, sei_unit

FAST = ["-p", "veryfast"]
FRAMES = 12
ENCODERS = {"h264": "-c:v libx264 -x264-params aud=1:b-adapt=0",
            "hevc": "-c:v libx265 -pix_fmt yuv420p10le -x265-params log-level=none:b-adapt=0"}
SLICE = {"h264": b"\0\0\1[\x65\x41\x01\x21]", "hevc": b"\0\0\1[\0-\x2a]\1"}
VIVID, HDR10_PLUS, DOLBY = b"\x26\0\4\0\5", b"\xb5\0\x3c\0\1\4\1", b"\xb5\0\x3b\0\0\x08\0"


def mark(kind: str, number: int) -> bytes:
    return f"<{kind}{number}>".encode()


def hdr10_plus(number: int) -> bytes:
    """One window, no tables, and the number for the display's brightness."""
    bits = f"01{number + 1:027b}0" + "1" * 68 + "0000" + "1" * 10 + "0" * 8
    return HDR10_PLUS + int(bits, 2).to_bytes(len(bits) // 8, "big")


def captions(triplets: bytes) -> bytes:
    return b"\xb5\0\x31GA94\3" + bytes([0x40 | len(triplets) // 3, 255]) + triplets + b"\xff"


def make_stream(codec: str, before: Callable[[int], bytes],
                after: Callable[[int], bytes] = lambda _: b"", options: str = "") -> str:
    """With reordered frames, and these units around each one's slice."""
    plain = ffmpeg(f"{picture(frames=FRAMES)},{NOISE} {ENCODERS[codec]}{options} -f {codec} -")
    count = iter(range(FRAMES))

    def surround(found: "re.Match[bytes]") -> bytes:
        number = next(count)
        return before(number) + found[0] + after(number)

    Path(f"in.{codec}").write_bytes(
        re.sub(SLICE[codec] + b".*?(?=\0?\0\0\1|\\Z)", surround, plain, flags=re.S))
    return f"in.{codec}"


def packets_as_shown(name: str) -> list[bytes]:
    if name.endswith((".mkv", ".ts")):
        ffmpeg(f"-y -i {name} -c copy copy.mp4")
        name = "copy.mp4"
    file = Path(name).read_bytes()
    if name.endswith((".mp4", ".mov")):
        found = probe(name, "-v quiet -select_streams v -show_packets")["packets"]
        return [file[int(packet["pos"]):][:int(packet["size"])]
                for packet in sorted(found, key=lambda packet: int(packet["pts"]))]
    found = probe(name, "-v quiet -select_streams v -show_entries frame=pkt_pos,pkt_size")
    return [file[int(frame["pkt_pos"]):][:int(frame["pkt_size"])] for frame in found["frames"]]


def found_in(name: str, pattern: bytes = rb"<(?:vivid|camera|rpu)\d+>") -> list[list[bytes]]:
    return [re.findall(pattern, packet, re.S) for packet in packets_as_shown(name)]


def dolby_record(profile: int, base: int, layered: bool = False) -> bytes:
    return struct.pack(">BBHB19x", 1, 0, profile << 9 | 1 << 3 | 5 | layered << 1, base << 4)


def rpu(number: int) -> bytes:
    return nal_unit(b"\x7c\1", b"\0\0\1" + mark("rpu", number))


class Riders(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.need_encoder("libx264")
        self.need_encoder("libx265")

    def make_dolby(self, profile: int, base: int, layered: bool = False) -> None:
        layer = nal_unit(b"\x7e\1", b"layer") * layered
        make_stream("hevc", lambda _: b"", lambda number: layer + rpu(number), ":bframes=0")
        ffmpeg("-v quiet -r 25 -i in.hevc -c copy -tag:v hvc1 in.mov")
        add_box("in.mov", f"{ENTRY}/hvc1",
                box("dvvC" if profile > 7 else "dvcC", dolby_record(profile, base, layered)))

    def test_each_frame_keeps_its_own(self) -> None:
        for codec in ENCODERS:
            hevc = codec == "hevc"
            source = make_stream(codec, lambda number: (
                sei_unit(hevc, 4, VIVID + mark("vivid", number) + bytes(300)) +
                sei_unit(hevc, 5, bytes(range(16)) + mark("camera", number))), rpu)
            expected = found_in(source)
            self.assertEqual([len(marks) for marks in expected], [3] * FRAMES)
            self.assertNotEqual(expected[1][0], mark("vivid", 1))  # the frames are reordered
            for output in ["out.mp4", "out.mkv", "out.ts", f"out.{codec}"]:
                with self.subTest(codec=codec, output=output):
                    self.assertEqual(self.denoise(*FAST, "-y", source, output).stderr, b"")
                    self.assertEqual(found_in(output), expected)
            self.denoise(*FAST, "-y", "--start=0.2", "--frames=4", source, "out.mp4")
            self.assertEqual(found_in("out.mp4"), expected[5:9])
            for part in ["2/2", "1/2"]:
                self.denoise(*FAST, "--part", part, source, codec)
            self.denoise("-y", "--join", codec, source, "out.mp4")
            self.assertEqual(found_in("out.mp4"), expected)

    def test_hdr10_plus_goes_into_other_codecs(self) -> None:
        source = make_stream("hevc", lambda number: sei_unit(True, 4, hdr10_plus(number)))
        pattern = re.escape(HDR10_PLUS) + b".*?\xff\xff"
        expected = [[payload.replace(b"\0\0\3", b"\0\0") for payload in frame]
                    for frame in found_in(source, pattern)]
        self.assertEqual(len({frame[0] for frame in expected}), FRAMES)
        for encoder in ["libaom-av1", "libsvtav1"]:
            self.need_encoder(encoder)
            self.assertEqual(self.denoise(*FAST, "-yc", encoder, source, "av1.mp4").stderr, b"")
            self.assertEqual(found_in("av1.mp4", pattern), expected)
            self.assertEqual(len(pixels("av1.mp4")), FRAMES * 96 * 64 * 3)
        self.denoise(*FAST, "-c", "hevc", "av1.mp4", "back.mp4")
        self.assertEqual(found_in("back.mp4", pattern), found_in(source, pattern))
        self.assertIn(b"HDR Dynamic Metadata", tool("ffprobe", "-show_frames back.mp4"))

        said = self.denoise(*FAST, "-q", source, "out.webm").stderr
        shown = tool("ffprobe", "-show_frames out.webm").count(b"HDR Dynamic Metadata")
        self.assertEqual(shown, 0 if b"dropping the HDR10+" in said else FRAMES)

    def test_one_that_comes_late_is_named_where_it_cannot_go(self) -> None:
        source = make_stream("hevc", lambda n: sei_unit(True, 4, hdr10_plus(n)) * (n == 9))
        self.assert_one_line(self.denoise("-q", source, "out.y4m"),
                             r"out.y4m: dropping the HDR10\+ data")

    def test_dolby_vision_keeps_its_record(self) -> None:
        self.make_dolby(8, 4)
        for output in ["out.mov", "out.mp4", "out.mkv"]:
            self.assertNotIn(b"Dolby", self.denoise(*FAST, "in.mov", output).stderr)
            self.assertEqual(found_in(output), [[mark("rpu", n)] for n in range(FRAMES)])
            record, = probe(output, "-v quiet -show_streams")["streams"][0]["side_data_list"]
            self.assertEqual((record["dv_profile"], record["dv_bl_signal_compatibility_id"]),
                             (8, 4))
        self.assert_one_line(self.denoise(*FAST, "-qy", "-c", "h264", "in.mov", "out.mov"),
                             "out.mov: dropping the Dolby Vision data")
        self.assertNotRegex(Path("out.mov").read_bytes(), b"dvvC|<rpu")

    def test_dolby_vision_without_a_compatible_base(self) -> None:
        self.make_dolby(5, 0)
        replace_in("in.mov", b"hvc1\0", b"dvh1\0")
        self.assertEqual(self.denoise(*FAST, "in.mov", "out.mov").stderr, b"")
        self.assertEqual(find_boxes("out.mov", f"{ENTRY}/dvh1/dvcC"), [dolby_record(5, 0)])
        for line in ["-c h264 in.mov new.mov", "--depth 8 in.mov new.mov", "in.mov new.y4m"]:
            self.assert_refused(1, r"new.\w+: this would lose the Dolby Vision data", *line.split())
        self.assertIn(b"dropping the Dolby", self.denoise("--allow-loss", "in.mov", "-").stderr)

    def test_an_enhancement_layer_takes_dolby_vision_with_it(self) -> None:
        self.make_dolby(7, 6, layered=True)
        self.assert_one_line(self.denoise(*FAST, "in.mov", "out.mov"),
                             "out.mov: dropping the Dolby Vision data, since its enhancement layer")
        self.assertNotRegex(Path("out.mov").read_bytes(), b"dvcC|<rpu")

    def test_dolby_vision_in_av1(self) -> None:
        self.need_encoder("libaom-av1")
        plain = ffmpeg(f"{picture(frames=FRAMES)},{NOISE} -c:v libaom-av1 -cpu-used 8 -f obu -")
        units, rest, number = [], plain, 0
        while rest:
            length = next(i for i in range(1, 9) if rest[i] < 128)
            size = sum((byte & 127) << 7 * i for i, byte in enumerate(rest[1:length + 1]))
            units.append(rest[:1 + length + size])
            rest = rest[len(units[-1]):]
            if not rest or rest[0] >> 3 == 2:  # the last unit of a frame is its picture
                body = b"\4" + DOLBY + mark("rpu", number) + b"\x80"
                units.insert(-1, bytes([0x2a, len(body)]) + body)
                number += 1
        Path("in.obu").write_bytes(b"".join(units))
        ffmpeg("-v quiet -r 25 -i in.obu -c copy in.mp4")
        add_box("in.mp4", f"{ENTRY}/av01", box("dvvC", dolby_record(10, 1)))
        self.assertEqual(self.denoise(*FAST, "in.mp4", "out.mp4").stderr, b"")
        self.assertEqual(found_in("out.mp4"), [[mark("rpu", n)] for n in range(FRAMES)])
        self.assertEqual(find_boxes("out.mp4", f"{ENTRY}/av01/dvvC"), [dolby_record(10, 1)])

    def test_captions_of_changing_length(self) -> None:
        """With these, x265 overran its heap when it wrote them itself."""
        source = make_stream("hevc", lambda number: sei_unit(
            True, 4, captions(bytes([0xfc, 0x41 + number, 0x80]) * (20 + number % 2 * 10))))
        pattern = b"GA94\3..((?:\xfc.\x80)+)"
        if subprocess.run(["ffprobe", source], capture_output=True).returncode < 0:
            self.skipTest("this FFmpeg's HEVC decoder crashes on captions, as 6.1.2's does")
        expected = found_in(source, pattern)
        self.assertEqual({len(frame[0]) for frame in expected}, {60, 90})
        for codec in ["hevc", "h264", "mpeg2video"]:
            self.denoise(*FAST, "-y", "-c", codec, source, "out.mp4")
            self.assertEqual(found_in("out.mp4", pattern), expected)
        self.denoise(*FAST, "-c", "h264", "out.mp4", "back.mp4")
        self.assertEqual(found_in("back.mp4", pattern), expected)
        self.assertIn(b"dropping the closed captions",
                      self.denoise(*FAST, "-q", "-c", "ffv1", source, "out.mkv").stderr)

    def test_timecodes(self) -> None:
        def clock(number: int) -> bytes:
            bits = f"011000000100{number:09b}{3:06b}{2:06b}{1:05b}00000" + "10000"
            return sei_unit(True, 136, int(bits, 2).to_bytes(6, "big"))

        def timecodes(name: str) -> list[bytes]:
            return re.findall(rb"value=(\S+)", tool("ffprobe", f"-show_frames {name}"))

        previous = make_stream("hevc", clock)
        expected = timecodes(previous)
        self.assertEqual(sorted(expected), [b"01:02:03:%02d" % n for n in range(FRAMES)])
        for number, codec in enumerate(["hevc", "h264", "h264", "hevc"]):
            result = self.denoise(*FAST, "-c", codec, previous, f"{number}.mp4")
            previous = f"{number}.mp4"
            self.assertEqual((result.stderr, timecodes(previous)), (b"", expected))

    def test_the_timecode_of_mpeg2(self) -> None:
        ffmpeg(f"{picture()},{NOISE} -c:v mpeg2video -gop_timecode 10:20:30:04 in.ts")
        self.denoise(*FAST, "--start=0.2", "in.ts", "out.ts")
        self.assertIn(b"timecode=10:20:30:09", tool("ffprobe", "-show_frames out.ts"))
        self.denoise(*FAST, "in.ts", "out.mov")
        self.assertEqual(probe("out.mov")["streams"][0]["tags"]["timecode"], "10:20:30:04")


class SynthesisedGrain(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.need_encoder("libaom-av1")
        # The usual picture has a patch of noise, and a high CRF would add more.
        ffmpeg("-f lavfi -i smptebars=320x192,eq=contrast=0.6:saturation=0.4,scroll=h=0.0125 "
               "-frames:v 12 -c:v libaom-av1 -crf 4 -cpu-used 8 -aom-params film-grain-test=2 "
               "in.mkv")
        self.clean = ffmpeg("-export_side_data film_grain -i in.mkv -f rawvideo -")
        self.sigmas = self.sigmas_of(pixels("in.mkv"), self.clean)

    def sigmas_of(self, one: bytes, other: bytes) -> list[float]:
        """Of luma and of chroma, in the first frame."""
        luma = 320 * 192
        return [math.dist(one[start:end], other[start:end]) / math.sqrt(end - start)
                for start, end in [(0, luma), (luma, luma * 3 // 2)]]

    def assert_shares(self, one: bytes, other: bytes, least: float, most: float) -> None:
        for found, whole in zip(self.sigmas_of(one, other), self.sigmas):
            self.assertTrue(least <= found / whole <= most, (found, whole))

    def test_a_low_strength_keeps_its_share(self) -> None:
        self.assertGreater(min(self.sigmas), 1)
        self.denoise("-s0.1", "in.mkv", "out.y4m")
        self.assert_shares(pixels("out.y4m"), self.clean, 0.85, 1)
        self.denoise("-y", "in.mkv", "out.y4m")
        self.assert_shares(pixels("out.y4m"), self.clean, 0, 0.3)

    def test_the_table_puts_it_back(self) -> None:
        self.denoise("--grain-table=grain.tbl", "in.mkv", "out.y4m")
        self.assertTrue(Path("out.y4m").read_bytes() == self.denoise("in.mkv", "-").stdout)
        ffmpeg("-i out.y4m -c:v libaom-av1 -cpu-used 8 -aom-params film-grain-table=grain.tbl "
               "again.mkv")
        self.assert_shares(pixels("again.mkv"),
                           ffmpeg("-export_side_data film_grain -i again.mkv -f rawvideo -"),
                           0.85, 1.15)


if __name__ == "__main__":
    main()
