"""--show, --analyze and the last line."""

import json
import math
import random
from pathlib import Path
from typing import Any, Callable

from harness import TestCase, ffmpeg, main, make_long, make_noisy, make_turned, pixels

WIDTH, HEIGHT, FRAMES = 128, 96, 10


def white(seed: int) -> list[float]:
    generator = random.Random(seed)
    return [generator.gauss(0, 1) for _ in range(WIDTH * (HEIGHT * FRAMES + 3))]


def grain(seed: int) -> list[float]:
    """Blurred by [1 4 1] both ways, so that neighbours correlate by 8 / 18."""
    noise = white(seed)
    for step in [1, WIDTH]:
        noise = [(a + 4 * b + c) / math.sqrt(18)
                 for a, b, c in zip(noise, noise[step:], noise[2 * step:])]
    return noise


def lingering(seed: int) -> list[float]:
    noise, area = white(seed), WIDTH * HEIGHT
    for i in range(area, len(noise)):
        noise[i] = 0.5 * noise[i - area] + math.sqrt(0.75) * noise[i]
    return noise


CLEAN = [128 + 35 * math.sin((x + 0.7 * frame) / 9) * math.cos(y / 13)
         + 15 * ((x + frame) // 24 % 2)
         for frame in range(FRAMES) for y in range(HEIGHT) for x in range(WIDTH)]


def gray_video(noise: list[float], sigma: Callable[[float], float]) -> bytes:
    data = bytes(min(max(round(v + sigma(v) * n), 0), 255) for v, n in zip(CLEAN, noise))
    area = WIDTH * HEIGHT
    return f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Cmono\n".encode() + b"".join(
        b"FRAME\n" + data[at:at + area] for at in range(0, len(data), area))


class Analysis(TestCase):
    def measure(self, noise: list[float], sigma: Callable[[float], float]) -> Any:
        result = self.denoise("--analyze", "--json", "-", input=gray_video(noise, sigma))
        (plane,) = json.loads(result.stdout)["all"]["noise"]
        return plane

    def test_the_level_is_within_five_percent(self) -> None:
        for noise, coarseness in [(white(1), 0), (grain(2), 8 / 18)]:
            for sigma in [5, 10, 15, 25]:
                with self.subTest(sigma=sigma, coarseness=coarseness):
                    found = self.measure(noise, lambda _: sigma)
                    self.assertAlmostEqual(found["sigma"], sigma, delta=0.05 * sigma)
                    self.assertAlmostEqual(found["coarseness"], coarseness, delta=0.08)
                    self.assertLess(found["persistence"], 0.15)

    def test_noise_that_lingers_or_follows_the_light(self) -> None:
        # The picture moves and this noise does not, so less than its 0.5 lingers along the motion.
        self.assertTrue(0.2 < self.measure(lingering(3), lambda _: 8)["persistence"] < 0.5)
        levels = self.measure(white(4), lambda value: (200 - value) / 8)["by_brightness"]
        self.assertEqual((levels[0], levels[7]), (None, None))
        self.assertAlmostEqual(levels[3], 11, delta=1.5)
        self.assertAlmostEqual(levels[4], 7, delta=1.5)

    def test_noise_in_one_half_is_reported_and_drawn_there(self) -> None:
        noise = [n * (i % WIDTH >= WIDTH // 2) for i, n in enumerate(white(5))]
        video = gray_video(noise, lambda _: 8)
        report = json.loads(self.denoise("--analyze", "--json", "-", input=video).stdout)
        for row in report["scenes"][0]["by_place"]:
            self.assertLess(row[1], 1.5)
            self.assertAlmostEqual(row[6], 8, delta=1.2)
        self.assertIn(b"across the picture", self.denoise("--analyze", "-", input=video).stdout)
        last_row = self.denoise("--show=map", "-", "-", input=video).stdout[-WIDTH:]
        self.assertGreater(last_row[WIDTH * 7 // 8] - last_row[WIDTH // 8], 80)

    def test_graphics_that_partly_stand_still_are_not_loud(self) -> None:
        self.need_encoder("libx264")
        ffmpeg("-f lavfi -i testsrc2=size=48x32:rate=25 -frames:v 20 -c:v libx264 in.mkv")
        report = json.loads(self.denoise("--analyze", "--json", "in.mkv").stdout)
        self.assertLess(max(plane["sigma"] for plane in report["all"]["noise"]), 8)

    def test_scenes_as_json_and_as_a_table(self) -> None:
        make_long("in.y4m")
        result = self.denoise("--analyze", "--json", "--start=10", "in.y4m", last_line=True)
        self.assertFalse(result.stderr)
        report = json.loads(result.stdout)
        self.assertEqual([(s["first_frame"], s["frames"], s["start"], s["duration"])
                          for s in [*report["scenes"], report["all"]]],
                         [(250, 40, 10, 1.6), (290, 70, 11.6, 2.8), (250, 110, 10, 4.4)])
        rows = self.denoise("--analyze", "--start=10", "in.y4m").stdout.decode().splitlines()
        self.assertEqual(len(rows), 1 + 3 * 3)
        self.assertEqual(rows[4].split()[:4], ["2", "0:00:11.600", "70", "Y"])
        self.assertAlmostEqual(float(rows[4].split()[4]), report["scenes"][1]["noise"][0]["sigma"],
                               delta=0.01)
        self.assertEqual([path.name for path in Path().iterdir()], ["in.y4m"])

    def test_wrong_usage(self) -> None:
        for line, cause in [("--analyze", "INPUT is missing"),
                            ("--analyze -y a", "--overwrite: --analyze takes it only"),
                            ("--analyze --grain-table t a b", "--grain-table: it describes one"),
                            ("--json a b.y4m", "--json: it applies only with --analyze"),
                            ("--analyze --sigma 3 a", "--sigma: --analyze takes it only"),
                            ("--analyze --show split a", "give only one of --analyze and --show"),
                            ("--show both a b.y4m", "--show: 'both' is not one of split, noise"),
                            ("--grain-segments one a b.y4m", "--grain-segments: it applies only"),
                            ("--grain-table t -O out a", "give only one of --grain-table and")]:
            self.assert_refused(2, cause, *line.split())


class Show(TestCase):
    def test_split_and_noise(self) -> None:
        make_noisy("in.y4m", frames=3)
        for view in ["split", "noise"]:
            self.denoise("--show", view, "in.y4m", f"{view}.y4m")
        self.denoise("in.y4m", "result.y4m")
        for part, whole in [("46:64:0", "in.y4m"), ("48:64:48", "result.y4m")]:
            crop = f"-vf crop={part}:0 -f rawvideo -"
            self.assertEqual(ffmpeg(f"-i split.y4m {crop}"), ffmpeg(f"-i {whole} {crop}"))
        self.assertEqual(set(ffmpeg("-i split.y4m -vf crop=2:64:46:0 -f rawvideo -")), {235, 128})
        removed = [a - b for a, b in zip(pixels("in.y4m"), pixels("result.y4m"))]
        self.assertTrue(any(removed))
        self.assertEqual(pixels("noise.y4m"), bytes(min(max(128 + 4 * r, 0), 255) for r in removed))

    def test_split_goes_by_the_picture_as_it_is_shown(self) -> None:
        for degrees in 90, 180, 270:
            with self.subTest(degrees):
                make_turned("in.mov", degrees, "-c:v png")
                self.denoise("-y", "--show", "split", "in.mov", "split.mov")
                left = "-vf crop=iw/2-2:ih:0:0 -f rawvideo -"
                self.assertEqual(ffmpeg(f"-i split.mov {left}"), ffmpeg(f"-i in.mov {left}"))
                self.assertNotEqual(pixels("split.mov"), pixels("in.mov"))

    def test_nothing_removed_is_gray_at_another_depth(self) -> None:
        make_noisy("in.mkv", frames=2, options="-c:v ffv1 -pix_fmt bgr0")
        self.denoise("-s", "0", "--depth", "10", "--show", "noise", "in.mkv", "out.mkv")
        self.assertEqual(set(memoryview(pixels("out.mkv")).cast("H")), {512})

    def test_a_still(self) -> None:
        make_noisy("in.y4m")
        result = self.denoise(*"--start 0:00.2 --frames 1 --show split in.y4m look.png".split())
        self.assertFalse(result.stderr)
        self.assertEqual(len(pixels("look.png")), 96 * 64 * 3)


class LastLine(TestCase):
    def test_it_has_frames_speed_device_and_noise(self) -> None:
        make_noisy("in.y4m")
        lead = r"in.y4m: 12 frames at [\d.]+ fps on cpu \(.*\)"
        for options, noise in [("-j1", r"; noise Y 1\d\.\d, U 1\d\.\d, V 1\d\.\d"),
                               ("--luma-strength=0", "; noise U [^;]*"), ("--sigma=5", "")]:
            result = self.denoise(options, "in.y4m", "-", last_line=True)
            self.assert_one_line(result, f"{lead}{noise}; 110.7 kB in, 110.7 kB out")
        self.assertFalse(self.denoise("-q", "in.y4m", "-", last_line=True).stderr)

    def test_json_has_it_in_the_end_event(self) -> None:
        make_noisy("in.y4m")
        result = self.denoise("--progress=json", "--chroma-strength=0", "in.y4m", "-")
        end = json.loads(result.stderr.splitlines()[-1])
        self.assertEqual((end["backend"], end["sigma"][1:]), ("cpu", [None, None]))
        self.assertGreater(min(end["fps"], end["sigma"][0], len(end["device"])), 0)
        self.assertEqual((end["bytes_in"], end["bytes_out"]),
                         (Path("in.y4m").stat().st_size, len(result.stdout)))

    def test_it_names_the_option_that_speeds_up_a_slow_encoder(self) -> None:
        self.need_encoder("libaom-av1")
        make_noisy("in.y4m", "128x96", 3)
        slow = ["-y", "-s0", "-c", "libaom-av1", "-x", "cpu-used=1", "in.y4m", "out.mkv"]
        self.assertRegex(self.denoise(*slow, last_line=True).stderr.decode(),
                         r"encoder, libaom-av1, took [\d.]+ of [\d.]+ s; .* -x usage=realtime\n")
        end = json.loads(self.denoise("--progress=json", *slow).stderr.splitlines()[-1])
        self.assertEqual(end["bytes_out"], Path("out.mkv").stat().st_size)
        self.assertGreater(end["encoder_seconds"], end["filter_seconds"])
        self.denoise(*end["faster"].split(), *slow)


if __name__ == "__main__":
    main()
