"""Choosing a preset, and what every preset promises."""

import math
import os

from harness import TestCase, ffmpeg, main, make_noisy, picture, pixels

PRESETS = ["veryfast", "fast", "medium", "slow", "veryslow"]


def with_default(name: str) -> dict[str, str]:
    return {**os.environ, "AVDENOISE_PRESET": name}


class Presets(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m", frames=20)

    def result(self, *options: str, default: str = "") -> bytes:
        return self.denoise(*options, "in.y4m", "-", env=with_default(default)).stdout

    def test_a_wrong_name_gets_the_list(self) -> None:
        choices = "is not one of " + ", ".join(PRESETS)
        for name in ["ultrafast", "very", "fast ", "fast, medium", "2", ""]:
            with self.subTest(name):
                self.assert_refused(2, f"--preset: '{name}' {choices}", "-p", name, "in.y4m",
                                    "out.y4m")
        self.assert_refused(2, f"AVDENOISE_PRESET: 'best' {choices}", "in.y4m", "out.y4m",
                            env=with_default("best"))

    def test_the_default_is_medium(self) -> None:
        self.assertTrue(self.result() == self.result("--preset=medium"))

    def test_the_option_wins_over_the_variable(self) -> None:
        expected = self.result("-p", "veryfast")
        self.assertTrue(self.result(default="veryfast") == expected)
        for default in ["fast", "best"]:
            self.assertTrue(self.result("-p", "veryfast", default=default) == expected, default)

    def test_each_cleans_alike_on_any_threads(self) -> None:
        clean = ffmpeg(f"{picture(frames=20)} -pix_fmt yuv420p -f rawvideo -")
        before = math.dist(pixels("in.y4m"), clean)
        for preset in PRESETS:
            with self.subTest(preset):
                self.denoise("-y", "-p", preset, "-j", "1", "in.y4m", "out.y4m")
                self.assertLess(math.dist(pixels("out.y4m"), clean), 0.6 * before)
                with open("out.y4m", "rb") as alone:
                    self.assertTrue(self.result("-p", preset, "-j", "3") == alone.read())

    def test_nlmeans_and_its_radii(self) -> None:
        clean = ffmpeg(f"{picture(frames=20)} -pix_fmt yuv420p -f rawvideo -")
        self.denoise("-a", "nlmeans", "in.y4m", "out.y4m")
        self.assertLess(math.dist(pixels("out.y4m"), clean),
                        0.6 * math.dist(pixels("in.y4m"), clean))
        results = {self.result(), self.result("--algorithm=nlmeans")}
        for radius in ["temporal", "search", "patch"]:
            results.add(self.result("-a", "nlmeans", f"--{radius}-radius=0"))
            self.assert_refused(2, f"--{radius}-radius: it applies only with --algorithm nlmeans",
                                f"--{radius}-radius=1", "in.y4m", "new.y4m")
            self.assert_refused(2, f"--{radius}-radius: '9' is not", "-a", "nlmeans",
                                f"--{radius}-radius=9", "in.y4m", "new.y4m")
        self.assertEqual(len(results), 5)
        self.assertIn(b" passed ", self.denoise("-a", "nlmeans", "--self-test").stdout)

    def test_nlmeans_with_a_sigma_measures_nothing(self) -> None:
        for options, measures in [("-j1", True), ("--sigma=5", False)]:
            result = self.denoise("-a", "nlmeans", "--explain", options, "in.y4m", "-")
            self.assertEqual(b"pass measure" in result.stderr, measures)

    def test_each_passes_the_self_test(self) -> None:
        for preset in PRESETS:
            with self.subTest(preset):
                self.assertIn(b" passed ", self.denoise("-p", preset, "--self-test").stdout)


if __name__ == "__main__":
    main()
