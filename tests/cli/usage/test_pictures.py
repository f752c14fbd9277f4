"""What happens to the pixels."""

import itertools
import random
from array import array
from pathlib import Path
from typing import Sequence

from harness import NOISE, TestCase, error, ffmpeg, main, make_noisy, picture, pixels, probe

WIDTH, HEIGHT, FRAMES = 96, 64, 12
SIGMA = 8  # in 8-bit steps

Samples = Sequence[int]


def samples(data: bytes, depth: int) -> Samples:
    return array("B" if depth == 8 else "H", data)


def luma_and_chroma(video: Samples) -> tuple[Samples, Samples]:
    frame_size, luma_size = len(video) // FRAMES, WIDTH * HEIGHT
    frames = [video[start:start + frame_size] for start in range(0, len(video), frame_size)]
    return ([value for frame in frames for value in frame[:luma_size]],
            [value for frame in frames for value in frame[luma_size:]])


def make_pair(pixel_format: str, depth: int) -> tuple[Samples, Samples]:
    """Writes in.y4m with Gaussian noise at its own depth; returns the clean and noisy samples."""
    clean = samples(ffmpeg(f"{picture()} -pix_fmt {pixel_format} -f rawvideo -"), depth)
    generator, sigma = random.Random(1), SIGMA << (depth - 8)
    noisy = array("B" if depth == 8 else "H",
                  (min(max(round(generator.gauss(value, sigma)), 0), (1 << depth) - 1)
                   for value in clean))
    Path("in.raw").write_bytes(noisy.tobytes())
    ffmpeg(f"-y -f rawvideo -s {WIDTH}x{HEIGHT} -pix_fmt {pixel_format} -i in.raw "
           "-strict -1 in.y4m")
    return clean, noisy


class Pictures(TestCase):
    def result(self, *options: str, depth: int = 8, name: str = "out.y4m") -> Samples:
        self.denoise("-y", *options, "in.y4m", name)
        return samples(pixels(name), depth)

    def test_every_depth_and_layout_gets_cleaner(self) -> None:
        for pixel_format, depth in [("yuv420p", 8), ("yuv411p", 8), ("yuv422p10", 10),
                                    ("yuv420p12", 12), ("yuv444p16", 16), ("gray", 8),
                                    ("gray16", 16)]:
            with self.subTest(pixel_format):
                clean, noisy = make_pair(pixel_format, depth)
                result = self.result(depth=depth)
                self.assertEqual(probe("out.y4m")["streams"][0]["pix_fmt"],
                                 probe("in.y4m")["streams"][0]["pix_fmt"])
                for want, before, after in zip(*map(luma_and_chroma, (clean, noisy, result))):
                    if want:
                        self.assertLess(error(after, want), 0.6 * error(before, want))
                if depth > 8:
                    low_bits = {value % (1 << (depth - 8)) for value in result}
                    self.assertEqual(len(low_bits), 1 << (depth - 8))

    def test_encoding_keeps_the_gain(self) -> None:
        self.need_encoder("libx264")
        clean, noisy = make_pair("yuv420p", 8)
        self.assertLess(error(self.result(name="out.mp4"), clean), 0.6 * error(noisy, clean))
        self.assertIn(b" crf=16.0 ", Path("out.mp4").read_bytes())

    def test_strength_0_changes_nothing(self) -> None:
        for pixel_format, depth in [("yuv420p", 8), ("yuv444p16", 16)]:
            with self.subTest(pixel_format):
                make_pair(pixel_format, depth)
                self.denoise("-y", "-s", "0", "in.y4m", "out.y4m")
                self.assertTrue(Path("out.y4m").read_bytes() == Path("in.y4m").read_bytes())

    def test_a_plane_at_strength_0_is_untouched(self) -> None:
        source = luma_and_chroma(make_pair("yuv420p", 8)[1])
        for option, untouched in [("--luma-strength", [True, False]),
                                  ("--chroma-strength", [False, True])]:
            result = luma_and_chroma(self.result(option, "0"))
            self.assertEqual([a == b for a, b in zip(result, source)], untouched, option)

    def test_higher_settings_remove_more(self) -> None:
        noisy = make_pair("yuv420p", 8)[1]
        for option, values in [("--strength", ["0.3", "1", "3"]), ("--sigma", ["2", "8", "24"])]:
            low, middle, high = (error(self.result(option, value), noisy) for value in values)
            self.assertTrue(0 < low < middle < high, (option, low, middle, high))

    def test_same_bytes_for_any_threads_and_through_pipes(self) -> None:
        make_noisy("in.y4m", "208x136", 30)
        source = Path("in.y4m").read_bytes()
        self.denoise("-j", "1", "in.y4m", "out.y4m")
        expected = Path("out.y4m").read_bytes()
        self.assertEqual(len(expected), len(source))
        self.assertTrue(expected != source)
        for threads in ["2", "7"]:
            self.assertTrue(self.denoise("-j", threads, "in.y4m", "-").stdout == expected, threads)
        self.assertTrue(self.denoise("-", "-", input=source).stdout == expected)

    def denoise_gray(self, width: int, height: int, frames: int, *options: str) -> bytes:
        """Every sample is 100, with noise of a mean square of 80."""
        levels = bytes(85 + code % 31 for code in range(248)) + bytes(range(89, 112, 3))
        noise = random.Random(width)
        source = b"YUV4MPEG2 W%d H%d F25:1 Cmono\n" % (width, height) + b"".join(
            b"FRAME\n" + noise.randbytes(width * height).translate(levels) for _ in range(frames))
        result = self.denoise("-f", "rawvideo", *options, "-", "-", input=source).stdout
        self.assertEqual(len(result), width * height * frames)
        return result

    def assert_noise_below(self, samples: bytes, mean_square: float) -> None:
        self.assertLess(sum((sample - 100) ** 2 for sample in samples) / len(samples), mean_square)

    def test_short_clips_and_tiny_frames_get_cleaner(self) -> None:
        """A frame of 2x2 has too little to tell noise from picture, and must get no worse."""
        for width, height, frames, limit in [(96, 64, 1, 10), (96, 64, 2, 10), (17, 9, 5, 10),
                                             (2, 2, 40, 81)]:
            with self.subTest(width=width, frames=frames):
                result = self.denoise_gray(width, height, frames, "--sigma=9")
                self.assert_noise_below(result, limit)

    def test_4k_gets_cleaner_in_every_corner(self) -> None:
        width, height = 3840, 2160
        for algorithm in ["tubes", "nlmeans"]:
            result = self.denoise_gray(width, height, 2, "-p", "veryfast", "-a", algorithm)
            for y, x in itertools.product([0, 1080, 2 * height - 32], [0, 2032, width - 32]):
                with self.subTest(algorithm, x=x, y=y):
                    starts = range(y * width + x, (y + 32) * width, width)
                    self.assert_noise_below(b"".join(result[at:at + 32] for at in starts), 25)

    def test_y4m_header_is_kept(self) -> None:
        frame = b"FRAME XNOTE=1\n" + bytes(range(96))
        header = b"YUV4MPEG2 W8 H8 F30000:1001 It A16:11 C420paldv XCOLORRANGE=FULL"
        written = self.denoise("-", "-", input=header + b"\n" + frame * 2).stdout
        self.assertLessEqual(set(header.split()), set(written.partition(b"\n")[0].split()))

    def test_y4m_colour_spaces_are_read_exactly_or_named(self) -> None:
        samples = b"".join((number * 251).to_bytes(2, "little") for number in range(64))
        for space, layout, size in [("mono14", "gray14le", 128), ("440", "yuv440p", 128),
                                    ("410", "yuv410p", 72), ("420p8", "yuv420p", 96)]:
            source = f"YUV4MPEG2 W8 H8 F25:1 C{space}\nFRAME\n".encode() + samples[:size]
            result = self.denoise("-vs0", "-f", "rawvideo", "-", "-", input=source)
            self.assertIn(f"8x8 {layout} ".encode(), result.stderr)
            self.assertEqual(result.stdout, samples[:size])
        for space in ["mono11", "420p11", "444foo", "rgb"]:
            self.assert_refused(1, f".*the y4m colour space '{space}' is unknown", "-", "-",
                                input=f"YUV4MPEG2 W8 H8 C{space}\nFRAME\n".encode() + samples)

    def test_a_smaller_frame_is_enlarged(self) -> None:
        parts = [ffmpeg(f"{picture(size, 3)},{NOISE} -f mjpeg -") for size in ["96x64", "48x32"]]
        Path("in.mjpeg").write_bytes(b"".join(parts))
        self.denoise("in.mjpeg", "out.y4m")
        self.assertEqual(len(pixels("out.y4m")), 6 * WIDTH * HEIGHT * 3 // 2)


if __name__ == "__main__":
    main()
