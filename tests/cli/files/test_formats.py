"""Pixel formats, fields and depths."""

import math
import random
import re
import struct
from array import array
from pathlib import Path

from harness import TestCase, error, ffmpeg, main, make_noisy, picture, pixels, probe

WIDTH, HEIGHT, FRAMES = 46, 30, 8
SIZE = f"{WIDTH}x{HEIGHT}"
NOISE = "format=yuv444p,noise=alls=24:allf=t"
# One of each way to lay out samples.
LAYOUTS = ["nv12", "nv21", "yuyv422", "uyvy422", "yuv410p", "yuv440p", "yuv420p10be", "gray16be",
           "yuva420p", "yuva444p16le", "ya8", "rgb24", "bgra", "0rgb", "rgb48be", "rgba64le",
           "rgb565le", "bgr555be", "gbrp", "gbrp10le", "gbrap16be", "xyz12le"]


def y4m(header: str, frames: list[bytes]) -> bytes:
    return f"YUV4MPEG2 F25:1 {header}\n".encode() + b"".join(b"FRAME\n" + f for f in frames)


def ramp(noise: float, seed: int) -> bytes:
    """64x32 samples that rise by 1/16 of a step each."""
    generator = random.Random(seed)
    return bytes(round(generator.gauss(100 + i % 64 / 16, noise)) for i in range(64 * 32))


def stream(name: str) -> dict[str, str]:
    result: dict[str, str] = probe(name)["streams"][0]
    return result


class Formats(TestCase):
    def test_every_layout_is_kept_and_gets_cleaner(self) -> None:
        outputs = " ".join(
            f"-vf {noise} -pix_fmt {name} -c:v rawvideo {kind}-{name}.nut"
            for name in LAYOUTS for kind, noise in [("clean", "format=yuv444p"), ("noisy", NOISE)])
        ffmpeg(f"{picture(SIZE, FRAMES)} {outputs}")
        for name in LAYOUTS:
            with self.subTest(name):
                self.denoise("-y", "-s", "0", f"noisy-{name}.nut", "same.nut")
                self.denoise("-y", f"noisy-{name}.nut", "out.nut")
                self.assertEqual(stream("out.nut")["pix_fmt"], name)
                files = [f"clean-{name}.nut", f"noisy-{name}.nut", "out.nut"]
                inputs = " ".join(f"-i {file}" for file in [*files, "same.nut"])
                ffmpeg(f"-y {inputs} -map 1 -c copy -f rawvideo a -map 3 -c copy -f rawvideo b "
                       + " ".join(f"-map {i} -pix_fmt yuv444p -f rawvideo {i}" for i in range(3)))
                self.assertTrue(Path("a").read_bytes() == Path("b").read_bytes())
                clean, noisy, result = (Path(str(i)).read_bytes() for i in range(3))
                self.assertLess(error(result, clean), 0.8 * error(noisy, clean))

    def test_alpha_passes_through_and_follows_the_depth(self) -> None:
        generator = random.Random(1)
        source = generator.randbytes(4 * 16 * 16 * 3)
        Path("in.raw").write_bytes(source)
        ffmpeg("-f rawvideo -s 16x16 -pix_fmt rgba -i in.raw -c:v rawvideo in.nut")
        self.denoise("--sigma", "30", "in.nut", "out.nut")
        result = pixels("out.nut")
        self.assertTrue(result[3::4] == source[3::4] and result[::4] != source[::4])
        self.denoise("--depth", "16", "in.nut", "deep.nut")
        self.assertEqual(stream("deep.nut")["pix_fmt"], "gbrap16le")
        self.assertEqual(list(array("H", pixels("deep.nut"))[768:1024]),
                         [257 * value for value in source[3:1024:4]])

    def test_a_layout_changes_nothing_of_the_result(self) -> None:
        for packed, planar in [("nv12", "yuv420p"), ("p010le", "yuv420p10le"),
                               ("uyvy422", "yuv422p"), ("yuv444p12be", "yuv444p12le")]:
            with self.subTest(packed):
                make_noisy("planar.nut", options=f"-y -pix_fmt {planar} -c:v rawvideo")
                ffmpeg(f"-y -i planar.nut -pix_fmt {packed} -c:v rawvideo packed.nut")
                if stream("packed.nut")["pix_fmt"] != packed:
                    continue  # this FFmpeg has no tag for it
                for name in ["planar", "packed"]:
                    self.denoise("-y", f"{name}.nut", f"{name}-out.nut")
                self.assertEqual(stream("packed-out.nut")["pix_fmt"], packed)
                self.assertTrue(ffmpeg(f"-i packed-out.nut -pix_fmt {planar} -f rawvideo -")
                                == pixels("planar-out.nut") != pixels("planar.nut"))

    def test_floats_keep_their_range(self) -> None:
        generator = random.Random(1)
        outliers = [-3.0, 1000.0, math.inf]
        for number in range(1, FRAMES + 1):
            values = [generator.gauss(0.4, 0.03) for _ in range(3 * 32 * 32)]
            values[:3] = outliers
            image = b"PF\n32 32\n-1.0\n" + struct.pack("<3072f", *values)
            Path(f"in{number}.pfm").write_bytes(image)
        self.denoise("in%d.pfm", "out%d.pfm")
        self.assertEqual(stream("out4.pfm")["pix_fmt"], stream("in4.pfm")["pix_fmt"])
        result = sorted(array("f", pixels("out4.pfm")))
        self.assertAlmostEqual(result[0], -3, delta=0.3)
        self.assertAlmostEqual(result[-2], 1000, delta=0.3)
        self.assertEqual(result[-1], math.inf)
        self.assertLess(result[2800] - result[270], 0.02)

    def test_depth_uncovers_what_lay_between_the_steps(self) -> None:
        source = y4m("W64 H32 Cmono XCOLORRANGE=LIMITED", [ramp(2, seed) for seed in range(FRAMES)])
        truth = [100 + x / 16 for x in range(64)]

        def worst_column(depth: int, *options: str) -> float:
            self.denoise("-y", *options, "-", "out.y4m", input=source)
            result = array("B" if depth == 8 else "H", pixels("out.y4m"))
            means = [sum(result[x::64]) / (32 * FRAMES << depth - 8) for x in range(64)]
            errors = [mean - value for mean, value in zip(means, truth)]
            return max(abs(sum(errors[x:x + 2])) / 2 for x in range(8, 55))

        banded = worst_column(8)
        self.assertLess(worst_column(10, "--depth", "10"), 0.8 * banded)
        self.assertLess(worst_column(8, "--dither"), 0.8 * banded)

    def test_depth_keeps_black_white_and_gray(self) -> None:
        frame = bytes([0, 16, 235, 255] * 4 + [128] * 32)
        for tag, luma in [("LIMITED", [0, 64, 940, 1020]), ("FULL", [0, 64, 943, 1023])]:
            source = y4m(f"W4 H4 C444 XCOLORRANGE={tag}", [frame])
            self.denoise("-y", "-s", "0", "--depth", "10", "-", "deep.y4m", input=source)
            self.assertEqual(list(array("H", pixels("deep.y4m"))), luma * 4 + [512] * 32)
            self.denoise("-y", "-s", "0", "--depth", "8", "deep.y4m", "back.y4m")
            self.assertEqual(pixels("back.y4m"), frame)

    def test_a_subsampling_without_that_depth_is_widened(self) -> None:
        source = y4m("W8 H2 C411", [bytes(24)])
        self.assert_one_line(self.denoise("--depth", "10", "-", "out.y4m", input=source),
                             "standard input: converting yuv411p to yuv422p10")

    def interlaced(self, flag: str, height: int, repeat_top: bool = False) -> bytes:
        """Noisy 4:2:0 whose top field is dark and whose bottom field is a little brighter."""
        generator = random.Random(1)
        rows = [(64, y) for y in range(height)] + [(32, y) for y in range(height // 2)] * 2
        frames: list[list[bytes]] = []
        for number in range(40):
            frames.append([
                frames[-1][i] if repeat_top and number % 3 and y % 2 == 0 else
                bytes(round(generator.gauss(100 + 4 * (y % 2), 8)) for _ in range(width))
                for i, (width, y) in enumerate(rows)])
        return y4m(f"W64 H{height} {flag} C420jpeg", [b"".join(frame) for frame in frames])

    def test_each_field_is_denoised_as_a_video_of_its_own(self) -> None:
        for flag, order, result in [("It", "auto", "tt"), ("Ip", "bff", "bb")]:
            Path("in.y4m").write_bytes(self.interlaced(flag, 32, repeat_top=True))
            self.denoise("-y", "--field-order", order, "in.y4m", "out.y4m")
            self.assertEqual(stream("out.y4m")["field_order"], result)
            for field in ["top", "bottom"]:
                ffmpeg(f"-y -i in.y4m -vf field={field},setfield=prog field.y4m")
                self.denoise("-y", "--field-order", "progressive", "field.y4m", "alone.y4m")
                self.assertTrue(ffmpeg(f"-i out.y4m -vf field={field} -f rawvideo -")
                                == pixels("alone.y4m"), (flag, field))

    def test_fields_with_unequal_chroma_heights(self) -> None:
        source = self.interlaced("Ib", 34)
        self.denoise("-", "out.y4m", input=source)
        rows = [(64, y) for y in range(34)] + [(32, y) for y in range(17)] * 2
        clean = b"".join(bytes([100 + 4 * (y % 2)] * width) for width, y in rows) * 40
        self.assertLess(error(pixels("out.y4m"), clean), 1.5)

    def test_interlacing_may_start_in_mid_stream(self) -> None:
        parts = [ffmpeg(f"{picture('96x64', 30)},{NOISE},format=yuv420p,{options} -q:v 2 "
                        "-f mpeg2video -")
                 for options in ["setfield=prog", "setfield=tff -flags +ilme+ildct"]]
        Path("in.m2v").write_bytes(b"".join(parts))
        log = self.denoise("-v", "in.m2v", "out.y4m").stderr.decode()
        self.assertEqual(re.findall(r"by field from frame (\d+)", log), ["30"])
        self.assertEqual(len(pixels("out.y4m")), len(pixels("in.m2v")))


if __name__ == "__main__":
    main()
