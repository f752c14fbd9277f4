"""Noise that is measured once, and used again."""

import json
import random
from pathlib import Path

from harness import TestCase, error, main, pixels

SIDE = 96
GRAY = [128] * SIDE * SIDE
TEXTURE = random.Random(0).choices(range(60, 200), k=SIDE * SIDE)
# Version 1, which every later release has to read.
STORED = {"format": "avdenoise noise profile", "version": 1, "planes": [
    {"plane": plane, "sigma": 7, "by_brightness": [None] * 8, "spectrum": [1] * 192}
    for plane in "YUV"]}


def shoot(name: str, scene: list[int], frames: int, sigma: float = 7) -> None:
    """With noise that is three samples wide, in luma."""
    source = random.Random(name)
    with open(name, "wb") as file:
        file.write(f"YUV4MPEG2 W{SIDE} H{SIDE} F25:1 Ip C420jpeg\n".encode())
        for _ in range(frames):
            noise = [source.gauss(0, sigma / 6) for _ in scene]
            for step in 1, SIDE:
                noise = [noise[i] + 2 * noise[i - step] + noise[i - 2 * step]
                         for i in range(len(scene))]
            file.write(b"FRAME\n" + bytes(round(a + b) for a, b in zip(scene, noise)))
            file.write(bytes([128]) * (len(scene) // 2))


class Profiles(TestCase):
    def setUp(self) -> None:
        super().setUp()
        shoot("card.y4m", GRAY, 12)
        result = self.denoise("--analyze", "--json", "--noise-profile", "card.json", "card.y4m")
        self.sigma = json.loads(result.stdout)["all"]["noise"][0]["sigma"]

    def left_by(self, *options: str) -> float:
        """The share of the noise."""
        self.denoise("-y", *options, "in.y4m", "out.y4m")
        clean = pixels("clean.y4m")
        return error(pixels("out.y4m"), clean) / error(pixels("in.y4m"), clean)

    def test_it_removes_more_than_its_sigma_from_a_still_and_from_texture(self) -> None:
        for scene, frames, most in (GRAY, 1, 0.5), (TEXTURE, 12, 0.65):
            with self.subTest(frames=frames):
                shoot("in.y4m", scene, frames)
                shoot("clean.y4m", scene, frames, 0)
                left = self.left_by("--noise-profile", "card.json")
                self.assertLess(left, most)
                self.assertLess(left, 0.85 * self.left_by(f"--sigma={self.sigma}"))

    def test_the_file(self) -> None:
        saved = json.loads(Path("card.json").read_text())
        self.assertEqual((saved["format"], saved["version"]), ("avdenoise noise profile", 1))
        self.assertAlmostEqual(saved["planes"][0]["sigma"], self.sigma, delta=0.001)
        usual = self.denoise("--noise-profile=card.json", "card.y4m", "-").stdout
        edited = {"note": ['"]}', {"version": 9}], **saved}
        Path("own.json").write_text(json.dumps(edited, indent="\t", sort_keys=True), "utf-16")
        self.assertTrue(self.denoise("--noise-profile=own.json", "card.y4m", "-").stdout == usual)

    def test_a_white_profile_of_version_1_is_as_sigma(self) -> None:
        Path("white.json").write_text(json.dumps(STORED))
        shoot("in.y4m", GRAY, 12)
        shoot("clean.y4m", GRAY, 12, 0)
        self.assertAlmostEqual(self.left_by("--noise-profile=white.json"),
                               self.left_by("--sigma=7"), delta=0.05)

    def test_bad_files(self) -> None:
        text, arguments = json.dumps(STORED), ["--noise-profile=bad.json", "card.y4m", "-"]
        for bad, cause in [(text[:-9], "this is not JSON"), ("[" * 9999, "this is not JSON"),
                           ("", "this is not JSON"), ('{"all": 1}', "this is no noise profile"),
                           (text.replace(": 1,", ": 2,"), "this profile needs a later"),
                           (text.replace(": 7", ": 1e999"), 'the "sigma" of Y'),
                           (text.replace("[1, ", "["), 'the "spectrum" of Y'),
                           (text.replace("[null", '["1"'), 'the "by_brightness" of Y'),
                           (text.replace('"U"', '"V"'), 'the "plane" of U')]:
            Path("bad.json").write_text(bad)
            self.assert_refused(1, f"bad.json: {cause}", *arguments)
        Path("bad.json").write_text(text.partition(', {"plane": "U"')[0] + "]}")
        self.assert_refused(1, "card.y4m: the noise profile is of gray", *arguments)

    def test_parts_know_it(self) -> None:
        Path("white.json").write_text(json.dumps(STORED))
        self.denoise("--noise-profile=card.json", "--part=1/2", "card.y4m", "parts")
        self.assert_refused(1, "parts/part-1-of-2: .*--noise-profile", "--noise-profile=white.json",
                            "--part=1/2", "card.y4m", "parts")


if __name__ == "__main__":
    main()
