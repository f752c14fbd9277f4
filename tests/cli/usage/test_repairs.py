"""--dust and --deflicker."""

import json
import math
import random
from pathlib import Path

from harness import TestCase, error, main, pixels

WIDTH, HEIGHT, FRAMES = 128, 96, 20


def make_film(name: str, dust: bool = False, flicker: bool = False, fields: bool = False) -> None:
    """With fields, each of those has its own moment, and its own dust."""
    grain, chance, data = random.Random(1), random.Random(2), bytearray()
    for frame in range(FRAMES):
        exposure = 1 + flicker * 0.07 * math.sin(frame * 2.3)
        specks = [(chance.uniform(8, WIDTH - 8), chance.uniform(8, HEIGHT - 8)) for _ in range(2)]
        data += b"FRAME\n"
        for y in range(HEIGHT):
            time, (left, top) = frame + fields * y % 2 / 2, specks[fields * y % 2]
            data += bytes(
                round(grain.gauss(0, 2) + (
                    240 if dust and math.hypot(x - left, (y - top) / (1 + fields)) < 2.5
                    else 16 + exposure * (90 + 40 * math.sin((x + 2 * time) / 7)
                                          * math.cos(y / 9))))
                for x in range(WIDTH))
    header = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 I{'t' if fields else 'p'} Cmono\n"
    Path(name).write_bytes(header.encode() + data)


class Repairs(TestCase):
    def left_after(self, *options: str) -> float:
        """The share of the faults that is left."""
        self.denoise("-y", "-s0", *options, "in.y4m", "out.y4m")
        truth = pixels("truth.y4m")
        return error(pixels("out.y4m"), truth) / error(pixels("in.y4m"), truth)

    def test_each_option_repairs_its_own_fault(self) -> None:
        make_film("truth.y4m")
        for own, other, dust in [("--dust", "--deflicker", True), ("--deflicker", "--dust", False)]:
            make_film("in.y4m", dust, not dust)
            self.assertEqual(self.left_after(), 1)
            self.assertEqual(self.left_after(f"{own}=0"), 1)
            self.assertEqual(self.left_after(other), 1)
            self.assertLess(self.left_after(own), 0.3)

    def test_fields_are_repaired_apart(self) -> None:
        make_film("truth.y4m", fields=True)
        make_film("in.y4m", dust=True, fields=True)
        self.assertLess(self.left_after("--dust"), 0.3)

    def test_show_noise_has_what_was_taken(self) -> None:
        make_film("in.y4m", dust=True)
        self.denoise("-s0", "--dust", "--show=noise", "in.y4m", "out.y4m")
        taken = sum(value > 200 for value in pixels("out.y4m"))
        self.assertAlmostEqual(taken, sum(value > 200 for value in pixels("in.y4m")), delta=40)

    def test_the_analysis_names_the_option(self) -> None:
        for dust, flicker in [(False, False), (True, False), (False, True)]:
            make_film("in.y4m", dust, flicker)
            text = self.denoise("--analyze", "in.y4m").stdout.decode()
            self.assertEqual(("try --dust" in text, "try --deflicker" in text), (dust, flicker))
            found = json.loads(self.denoise("--analyze", "--json", "in.y4m").stdout)["all"]
            self.assertAlmostEqual(found["specks"], dust, delta=0.15)
            self.assertAlmostEqual(found["flicker"], 0.055 * flicker, delta=0.025)

    def test_parts_equal_one_run(self) -> None:
        make_film("in.y4m", True, True)
        options = ["--dust", "--deflicker", "-c", "ffv1"]
        self.denoise(*options, "in.y4m", "whole.mkv")
        for part in "1/3", "2/3", "3/3":
            self.denoise(*options, "--part", part, "in.y4m", "parts")
        self.denoise("--join", "parts", "in.y4m", "joined.mkv")
        self.assertEqual(pixels("joined.mkv"), pixels("whole.mkv"))

    def test_amounts_out_of_range_are_refused(self) -> None:
        self.assert_refused(2, "--dust: ", "--dust=5", "in.y4m", "out.y4m")
        self.assert_refused(2, "--deflicker: ", "--deflicker=1.5", "in.y4m", "out.y4m")


if __name__ == "__main__":
    main()
