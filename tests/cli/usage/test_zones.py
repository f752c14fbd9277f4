"""Other strengths for ranges and regions."""

import random
from pathlib import Path

from harness import TestCase, error, ffmpeg, main, make_long, make_noisy, make_turned, pixels

WIDTH, HEIGHT, FRAMES = 96, 64, 12
FRAME_SIZE = WIDTH * HEIGHT * 3 // 2


def frames_of(y4m: bytes) -> list[bytes]:
    body = y4m.partition(b"\n")[2]
    return [body[at + 6:at + 6 + FRAME_SIZE] for at in range(0, len(body), 6 + FRAME_SIZE)]


def part(frames: list[bytes], width: int, height: int, left: int, top: int) -> bytes:
    """Of luma."""
    return b"".join(frame[y * WIDTH + left:y * WIDTH + left + width]
                    for frame in frames for y in range(top, top + height))


class ZoneCase(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m")
        self.source = frames_of(Path("in.y4m").read_bytes())

    def result(self, *options: str) -> list[bytes]:
        return frames_of(self.denoise(*options, "in.y4m", "-").stdout)

    def untouched(self, *options: str) -> list[int]:
        return [n for n, frame in enumerate(self.result(*options)) if frame == self.source[n]]


class Ranges(ZoneCase):
    def test_spellings(self) -> None:
        for zone, frames in [("3f-5f strength=0", [3, 4, 5]), ("3-5f,s=0", [3, 4, 5]),
                             ("0.12-0.24 strength=0", [3, 4, 5]), ("-80ms, Strength = 0,0", [0, 1]),
                             ("0:00.4 \u2013 end s=0", [10, 11]), ("11f- s=0", [11]),
                             ("7f-7f luma-strength=0,chroma-strength=0", [7]), ("0f-3f", [])]:
            with self.subTest(zone):
                self.assertEqual(self.untouched("--zone", zone), frames)

    def test_a_later_zone_lies_over_an_earlier_one(self) -> None:
        source = random.Random(19)
        for _ in range(6):
            wanted, zones = [source.choice([0.0, 1.0])] * FRAMES, []
            options = ["-s", str(wanted[0])]
            for _ in range(3):
                first, last = sorted(source.choices(range(FRAMES), k=2))
                wanted[first:last + 1] = [source.choice([0, 0.5, 2])] * (last + 1 - first)
                zones.append(f"--zone={first}f-{last}f strength={wanted[first]}")
            self.assertEqual(self.untouched(*options, *zones),
                             [n for n in range(FRAMES) if not wanted[n]], zones)

    def test_a_zone_has_its_strength_and_the_rest_is_as_ever(self) -> None:
        zoned, usual = self.result("--zone", "6f- strength=0.5"), self.result()
        self.assertTrue(zoned[:6] == usual[:6])
        self.assertLess(error(b"".join(zoned[6:]), b"".join(self.result("-s", "0.5")[6:])), 0.6)

    def test_a_range_counts_zones_from_the_start_of_the_input(self) -> None:
        self.assertTrue(self.result("--zone=0.2-0.28 s=0", "--start=0.16") ==
                        self.result("--zone=0.2-0.28 s=0")[4:])

    def test_a_zone_that_holds_no_frame_is_named(self) -> None:
        self.assert_one_line(self.denoise("--zone", "100-200 s=0", "in.y4m", "-"),
                             "in.y4m: no frame lies in the zone '100-200 s=0'")
        self.assert_one_line(self.denoise("--zone", "rect=8x8+0+0", "in.y4m", "-"),
                             "no zone changes anything")

    def test_mistakes(self) -> None:
        for zone, cause in [("5", "'5' is not a range"), ("5-3 s=0", "the range has to end after"),
                            ("1-2 strenght=1", "'strenght' is not one of strength, "),
                            ("1-2 s=-1", "'-1' is not a number"), ("x-2", "'x' is not a time"),
                            ("rect=10x10", "'10x10' is not WIDTHxHEIGHT"), ("", "'' is not a")]:
            self.assert_refused(2, f"--zone: {cause}", "--zone", zone, "in.y4m", "out.y4m")
        self.assert_refused(1, "in.y4m: the zone .* lies outside the picture, which is 96x64",
                            "--zone", "s=0 rect=8x8+96+0", "in.y4m", "out.y4m")


class Regions(ZoneCase):
    def test_a_rectangle_at_0_is_bit_for_bit(self) -> None:
        zoned = self.result("--dust", "--deflicker", "--zone", "strength=0 rect=31x17+9+5")
        self.assertTrue(part(zoned, 31, 17, 9, 5) == part(self.source, 31, 17, 9, 5))
        for edge in (1, 17, 8, 5), (1, 17, 40, 5), (31, 1, 9, 4), (31, 1, 9, 22):
            self.assertGreater(error(part(zoned, *edge), part(self.source, *edge)), 5)

    def test_only_a_region_is_denoised(self) -> None:
        zoned = self.result("-s0", "--zone", "strength=1 rect=48x64+48+0")
        self.assertTrue(part(zoned, 48, 64, 0, 0) == part(self.source, 48, 64, 0, 0))
        self.assertLess(error(part(zoned, 48, 64, 48, 0), part(self.result(), 48, 64, 48, 0)), 0.5)

    def test_a_mask_counts_by_its_gray_in_any_size(self) -> None:
        Path("my mask.pgm").write_bytes(b"P5 3 2 255 " + bytes([255, 128, 0]) * 2)
        zoned, usual = self.result("--zone", "s=0 mask=my mask.pgm"), self.result()
        for left, share in (0, 0), (32, 0.5), (64, 1):
            third = 32, 64, left, 0
            self.assertAlmostEqual(error(part(zoned, *third), part(self.source, *third)) /
                                   error(part(usual, *third), part(self.source, *third)), share,
                                   delta=0.04 * share)
        Path("tall.pgm").write_bytes(b"P5 2 3 255 " + bytes(6))
        self.assert_refused(1, ".* has a mask of 2x3", "--zone=s=0,mask=tall.pgm", "in.y4m", "-")
        self.assert_refused(1, "none.png: No such file", "--zone=mask=none.png", "in.y4m", "-")

    def test_places_are_those_of_the_upright_picture(self) -> None:
        for degrees, layout in (90, "-c:v png"), (270, "-c:v ffv1 -pix_fmt yuv444p10le"):
            make_turned("in.mov", degrees, layout)
            self.denoise("-y", "--zone", "s=0 rect=20x30+4+10", "in.mov", "out.mov")
            for crop, kept in ("20:30:4:10", True), ("20:4:4:42", False), ("4:30:26:10", False):
                before, after = (ffmpeg(f"-i {name} -vf crop={crop} -f rawvideo -")
                                 for name in ["in.mov", "out.mov"])
                self.assertEqual(before == after, kept, (degrees, crop))


class Files(ZoneCase):
    def test_the_analysis_starts_one(self) -> None:
        make_long("long.y4m", frames=300)
        self.denoise("--analyze", "--zone-file", "zones.txt", "long.y4m")
        text = Path("zones.txt").read_text()
        self.assertRegex(text, r"\n0f-289f +# at 0:00:00, .*\n290f-299f +# at 0:00:11, .*\n\Z")
        self.assert_refused(1, "zones.txt: the file exists", "--analyze", "--zone-file=zones.txt",
                            "long.y4m")
        usual = self.denoise("long.y4m", "-").stdout
        self.assertTrue(self.denoise("--zone-file=zones.txt", "long.y4m", "-").stdout == usual)
        Path("zones.txt").write_text(text.replace("299f", "299f strength=0"))
        cut = -10 * (6 + 48 * 32 * 3 // 2)
        self.assertTrue(self.denoise("--zone-file=zones.txt", "long.y4m", "-").stdout ==
                        usual[:cut] + Path("long.y4m").read_bytes()[cut:])

    def test_as_editors_save_it(self) -> None:
        Path("plan").mkdir()
        Path("plan/all#1.pgm").write_bytes(b"P5 3 2 255 " + bytes([255] * 6))
        text = '# credits\n\n\t2f-3f\tstrength=0 # \u00e9\n9f-9f s=0 mask="all#1.pgm"'
        for encoding, newline in ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r"):
            Path("plan/zones.txt").write_bytes(text.replace("\n", newline).encode(encoding))
            self.assertEqual(self.untouched("--zone-file", "plan/zones.txt"), [2, 3, 9], encoding)

    def test_mistakes(self) -> None:
        arguments = "-y", "--zone-file", "zones.y4m", "in.y4m", "zones.y4m"
        for text, status, cause in [("1-2\r\n\r\n3-\r\n4 s=1", 2, ", line 4: '4' is not a range"),
                                    ("1-2\n" * 10001, 2, ", line 10001: give at most 10000"),
                                    ("\0\1", 1, ": this is not text"),
                                    ("#" * (5 << 20), 1, ": this is over 4 MiB"),
                                    ("1-2 s=1", 1, ": this is the input")]:
            Path("zones.y4m").write_bytes(text.encode())
            self.assert_refused(status, f"zones.y4m{cause}", *arguments)


class Parts(ZoneCase):
    def test_they_equal_one_run_and_know_their_zones(self) -> None:
        Path("mask.pgm").write_bytes(b"P5 3 2 255 " + bytes([255, 128, 0]) * 2)
        Path("zones.txt").write_text("0.16-0.36 strength=2 mask=mask.pgm\n")
        typed = ["--zone", "160ms-360ms,s=2,mask=mask.pgm"]
        self.denoise(*typed, "--part=1/2", "in.y4m", "parts")
        self.denoise("--zone-file=zones.txt", "--part=2/2", "in.y4m", "parts")
        self.denoise("--join", "parts", "in.y4m", "joined.mkv")
        self.denoise(*typed, "--resume", "in.y4m", "resumed.mkv")
        for name in "joined.mkv", "resumed.mkv":
            self.assertTrue(pixels(name) == b"".join(self.result(*typed)))
        self.assertTrue(self.result(*typed) != self.result())
        Path("mask.pgm").write_bytes(b"P5 3 2 255 " + bytes(6))
        self.assert_refused(1, "parts/part-1-of-2: .*--zone", *typed,
                            "--part=1/2", "in.y4m", "parts")


if __name__ == "__main__":
    main()
