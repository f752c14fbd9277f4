"""Film grain tables, judged by the grain that dav1d makes of them after the manual's recipes."""

import array
import functools
import math
import operator
import random
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness import PROGRAM, TIMEOUT, TestCase, ffmpeg, main, make_noisy

MANUAL = Path(__file__).resolve().parents[3] / "docs/grain.md"
WIDTH, HEIGHT = 128, 96
SIZES = [(WIDTH, HEIGHT), (WIDTH // 2, HEIGHT // 2), (WIDTH // 2, HEIGHT // 2)]
Y, CB, CR = range(3)
WHITE, COARSE = (1,), (1, 2, 1)

Rows = list[list[float]]
Frame = list[Rows]


class Grain(NamedTuple):
    """The strength in the format's own codes, and the correlation between neighbours."""
    sigma: float
    across: float
    down: float
    down_right: float


def dot(first: Sequence[float], second: Sequence[float]) -> float:
    return float(sum(map(operator.mul, first, second)))


def grain_of(frames: list[Frame], plane: int = Y, columns: slice = slice(None)) -> Grain:
    pictures = [[row[columns] for row in frame[plane]] for frame in frames]
    rows = [row for picture in pictures for row in picture]

    def mean_product(pairs: list[tuple[list[float], list[float]]]) -> float:
        return sum(dot(*pair) for pair in pairs) / sum(len(second) for _, second in pairs)

    variance = mean_product([(row, row) for row in rows])
    across = mean_product([(row, row[1:]) for row in rows])
    stacked = [pair for picture in pictures for pair in zip(picture, picture[1:])]
    down = mean_product(stacked)
    down_right = mean_product([(upper, lower[1:]) for upper, lower in stacked])
    return Grain(math.sqrt(variance),
                 *(product / (variance or 1) for product in (across, down, down_right)))


def blur_and_transpose(rows: Rows, kernel: Sequence[int]) -> Rows:
    """Keeps the variance of white noise."""
    weights = [weight / math.hypot(*kernel) for weight in kernel]
    blurred = ([dot(weights, [row[x - i] for i in range(len(kernel))]) for x in range(len(row))]
               for row in rows) if len(kernel) > 1 else rows
    return [list(column) for column in zip(*blurred)]


@functools.cache
def unit_noise(number: int, across: Sequence[int], down: Sequence[int]) -> Frame:
    source = random.Random(number)
    planes = ([[source.gauss(0, 1) for _ in range(width)] for _ in range(height)]
              for width, height in SIZES)
    return [blur_and_transpose(blur_and_transpose(rows, across), down) for rows in planes]


def scene(frames: int = 6, levels: Sequence[int] = (120,), sigmas: Sequence[float] = (6,),
          chroma: tuple[float, float] = (0.7, 0.4), across: Sequence[int] = WHITE,
          down: Sequence[int] = WHITE) -> list[Frame]:
    """Upright bands, each with a level and a sigma. Chroma's sigmas are multiples of luma's."""
    def paint(noise: Rows, bases: Sequence[int], factor: float) -> Rows:
        bands = [x * len(levels) // len(noise[0]) for x in range(len(noise[0]))]
        return [[bases[band] + factor * sigmas[band] * value for band, value in zip(bands, row)]
                for row in noise]

    gray = [128] * len(levels)
    return [list(map(paint, unit_noise(number, across, down), [levels, gray, gray], [1, *chroma]))
            for number in range(frames)]


def two_scenes(first: int, second: int) -> list[Frame]:
    return (scene(first, levels=(60, 190), sigmas=(3, 3)) +
            scene(second, levels=(190, 60) * 3, sigmas=[9] * 6))


def read_frames(name: str, depth: int) -> list[Frame]:
    """From a y4m file whose frames have no parameters."""
    frames: list[Frame] = []
    with open(name, "rb") as file:
        file.readline()
        while file.readline():
            frames.append([[list(array.array("B" if depth == 8 else "H",
                                             file.read(width * math.ceil(depth / 8))))
                            for _ in range(height)] for width, height in SIZES])
    return frames


def difference(first: str, second: str, depth: int = 8) -> list[Frame]:
    return [[[list(map(operator.sub, *rows)) for rows in zip(*planes)] for planes in zip(*frames)]
            for frames in zip(read_frames(first, depth), read_frames(second, depth))]


def make_source(frames: list[Frame], depth: int = 8) -> None:
    """Writes in.y4m, and the same as in.mkv, whose milliseconds cannot express 1/24 s."""
    scale = 2 ** (depth - 8)
    with open("in.y4m", "wb") as file:
        layout = "420jpeg" if depth == 8 else f"420p{depth}"
        file.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F24:1 Ip A1:1 C{layout}\n".encode())
        for frame in frames:
            codes = [round(scale * value) for rows in frame for row in rows for value in row]
            file.write(b"FRAME\n" + array.array("B" if depth == 8 else "H", codes).tobytes())
    ffmpeg("-y -i in.y4m -c:v ffv1 in.mkv")


def recipe(heading: str) -> list[list[str]]:
    section = MANUAL.read_text().split(f"\n### {heading}\n")[1].split("\n#")[0]
    return [line.split() for line in section.splitlines() if line.startswith("    ")]


def segments() -> list[dict[str, list[int]]]:
    """The numbers of grain.tbl, by the word that starts their line."""
    found: list[dict[str, list[int]]] = []
    for word, *numbers in map(str.split, Path("grain.tbl").read_text().splitlines()[1:]):
        if word == "E":
            found.append({})
        found[-1][word] = list(map(int, numbers))
    return found


class Manual(TestCase):
    def test_it_has_the_tested_recipes(self) -> None:
        page = (MANUAL.parents[1] / "man/avdenoise.1").read_text().replace("\\e\n", "")
        examples = [line.split()[1:] for line in page.splitlines() if line.startswith("$ ")]
        for command in recipe("aomenc") + recipe("SVT-AV1"):
            self.assertIn(command, examples)


class GrainCase(TestCase):
    def run_tool(self, *command: str) -> bytes:
        if not shutil.which(command[0]):
            self.skipTest(f"{command[0]} is not installed")
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True,
                                timeout=TIMEOUT)
        self.assertEqual(result.returncode, 0, result.stderr.decode(errors="replace"))
        return result.stdout

    def follow(self, heading: str, *options: str) -> None:
        denoise, encode = recipe(heading)
        self.denoise(*options, *denoise[1:])
        self.run_tool(*encode)

    def put_back(self, depth: int = 8) -> list[Frame]:
        for name, grain in ("plain.y4m", "0"), ("grainy.y4m", "1"):
            self.run_tool("dav1d", "-i", "out.ivf", "--filmgrain", grain, "-o", name)
        return difference("grainy.y4m", "plain.y4m", depth)

    def round_trip(self, frames: list[Frame], *options: str, heading: str = "aomenc",
                   depth: int = 8) -> tuple[list[Frame], list[Frame]]:
        """What was removed, and what is put back."""
        make_source(frames, depth)
        self.follow(heading, *options)
        return difference("in.y4m", "clean.y4m", depth), self.put_back(depth)

    def assert_alike(self, removed: Grain, added: Grain) -> None:
        both = f"removed {removed}, put back {added}"
        self.assertGreater(removed.sigma, 1, both)
        self.assertAlmostEqual(added.sigma / removed.sigma, 1, delta=0.15, msg=both)
        self.assertAlmostEqual(added.across, removed.across, delta=0.1, msg=both)
        self.assertAlmostEqual(added.down, removed.down, delta=0.1, msg=both)
        # Diagonal pairs straddle the seams between a decoder's blocks of grain twice as often.
        self.assertAlmostEqual(added.down_right, removed.down_right, delta=0.15, msg=both)

    def assert_planes_alike(self, removed: list[Frame], added: list[Frame]) -> None:
        for plane in Y, CB, CR:
            with self.subTest(plane=plane):
                self.assert_alike(grain_of(removed, plane), grain_of(added, plane))


class Likeness(GrainCase):
    def test_white_noise(self) -> None:
        self.assert_planes_alike(*self.round_trip(scene()))

    def test_correlated_noise(self) -> None:
        removed, added = self.round_trip(scene(across=COARSE, down=COARSE))
        self.assertGreater(grain_of(removed).down, 0.5)
        self.assert_planes_alike(removed, added)

    def test_blotches_that_need_a_damped_filter(self) -> None:
        wide = (1, 4, 8, 10, 8, 4, 1)
        removed, added = self.round_trip(scene(across=wide, down=wide), "--sigma", "40")
        self.assertGreater(grain_of(removed).down, 0.85)
        self.assert_alike(grain_of(removed), grain_of(added))

    def test_streaks_in_ten_bits(self) -> None:
        removed, added = self.round_trip(scene(across=COARSE), depth=10)
        self.assertGreater(grain_of(removed).across - grain_of(removed).down, 0.5)
        self.assert_planes_alike(removed, added)

    def test_slanted_streaks_keep_their_direction(self) -> None:
        removed, added = self.round_trip(
            [[[row[-y:] + row[:-y] for y, row in enumerate(rows)] for rows in frame]
             for frame in scene(down=COARSE)])
        self.assertGreater(grain_of(removed).down_right, 0.5)
        self.assert_planes_alike(removed, added)

    def test_only_what_was_removed_comes_back(self) -> None:
        removed, added = self.round_trip(scene(), "--strength", "0.5")
        self.assertLess(grain_of(removed).sigma, 0.8 * 6)
        self.assert_planes_alike(removed, added)

    def test_strength_follows_brightness(self) -> None:
        removed, added = self.round_trip(scene(levels=(60, 190), sigmas=(9, 3)))
        for plane in Y, CB:
            width = SIZES[plane][0]
            dark, bright = slice(width // 2), slice(width // 2, width)
            self.assertGreater(grain_of(removed, plane, dark).sigma,
                               2 * grain_of(removed, plane, bright).sigma)
            for half in dark, bright:
                self.assert_alike(grain_of(removed, plane, half), grain_of(added, plane, half))


class Scenes(GrainCase):
    def assert_switches(self, added: list[Frame], first: int, second: int) -> None:
        self.assertEqual([grain_of([frame]).sigma > 5 for frame in added],
                         [False] * first + [True] * second)

    def test_grain_switches_on_the_frame_of_a_cut(self) -> None:
        # Matroska rounds the time of frame 7 up, and that of frame 8 down.
        for cut in 7, 8:
            with self.subTest(cut=cut):
                removed, added = self.round_trip(two_scenes(cut, 6), "-y")
                self.assert_switches(added, cut, 6)
                for part in slice(cut), slice(cut, None):
                    self.assert_alike(grain_of(removed[part]), grain_of(added[part]))

    def test_cut_through_ffmpeg(self) -> None:
        self.need_encoder("libaom-av1")
        make_source(two_scenes(7, 6))
        self.follow("libaom in FFmpeg")
        ffmpeg("-i out.mkv -c copy out.ivf")
        self.assert_switches(self.put_back(), 7, 6)

    def test_one_segment_pools_the_scenes(self) -> None:
        removed, added = self.round_trip(two_scenes(7, 6), "--grain-segments", "one")
        self.assertEqual(len(segments()), 1)
        for part in slice(7), slice(-1, None):
            self.assert_alike(grain_of(removed), grain_of(added[part]))

    def test_svt_av1(self) -> None:
        if b"--fgs-table" not in self.run_tool("SvtAv1EncApp", "--help"):
            self.skipTest("this SVT-AV1 has no --fgs-table")
        self.assert_planes_alike(*self.round_trip(two_scenes(7, 6), heading="SVT-AV1"))


class Embedded(GrainCase):
    def assert_as_source(self, name: str, sigmas: Sequence[float], depth: int = 8) -> None:
        """The sigma of each frame's luma."""
        ffmpeg(f"-y -i {name} -map 0:v -c copy out.ivf")
        added = [grain_of([frame]).sigma / 2 ** (depth - 8) for frame in self.put_back(depth)]
        self.assertEqual(len(added), len(sigmas))
        for found, wanted in zip(added, sigmas):
            self.assertAlmostEqual(found / wanted, 1, delta=0.1, msg=added)

    def test_each_scene_gets_the_sources_sigma_from_every_encoder(self) -> None:
        make_source(two_scenes(19, 6))
        for encoder in "libsvtav1", "libaom-av1", "librav1e":
            with self.subTest(encoder):
                self.need_encoder(encoder)
                self.denoise("--keep-grain", "-c", encoder, "in.mkv", f"{encoder}.mkv")
                self.assert_as_source(f"{encoder}.mkv", [3] * 19 + [9] * 6)

    def test_ten_bits_of_fine_luma_beside_coarse_chroma_in_parts(self) -> None:
        self.need_encoder("libsvtav1")
        wide = (1, 4, 6, 4, 1)
        make_source([[fine[Y], *coarse[1:]] for fine, coarse in zip(
            scene(8, sigmas=(12,)), scene(8, sigmas=(12,), across=wide, down=wide))], 10)
        for part in "1/2", "2/2":
            self.denoise("--keep-grain", "-f", "mp4", "--part", part, "in.mkv", "parts")
        self.denoise("--join", "parts", "in.mkv", "out.mp4")
        self.assert_as_source("out.mp4", [12] * 8, 10)

    def test_a_batch_moves_to_a_container_that_takes_av1(self) -> None:
        self.need_encoder("libsvtav1")
        make_source(scene(4))
        self.denoise("--keep-grain", "in.y4m", "out/")
        self.assert_as_source("out/in.mkv", [6] * 4)
        self.assert_refused(1, "out.y4m: .* cannot hold AV1", "--keep-grain", "in.y4m", "out.y4m")
        self.assert_refused(2, "only AV1 carries", "--keep-grain", "-c", "ffv1", "in.y4m", "a.mkv")

    def test_svt_av1_ends_without_having_had_a_frame(self) -> None:
        self.need_encoder("libsvtav1")
        make_source(scene(2))
        self.assert_refused(1, "out.mkv: the encoder adds film grain of its own", "--keep-grain",
                            "-x", "svtav1-params=film-grain=8", "in.mkv", "out.mkv")
        for part in "1/3", "2/3", "3/3":
            self.denoise("--keep-grain", "--part", part, "in.mkv", "parts")
        self.denoise("--join", "parts", "in.mkv", "out.mkv")
        self.assert_as_source("out.mkv", [6] * 2)

    def test_a_table_with_av1_is_put_into_the_video_too(self) -> None:
        self.need_encoder("libaom-av1")
        make_source(scene(4))
        self.denoise("--grain-table", "grain.tbl", "-c", "libaom-av1", "in.mkv", "out.mkv")
        self.assert_as_source("out.mkv", [6] * 4)
        self.assertEqual(len(segments()), 1)


class TableAlone(GrainCase):
    def setUp(self) -> None:
        super().setUp()
        make_source(two_scenes(7, 6))
        self.denoise("-s", "0.8", "--grain-table", "usual.tbl", "in.y4m", "clean.y4m")
        self.usual = Path("usual.tbl").read_text()

    def test_the_analysis_writes_it(self) -> None:
        self.denoise("--analyze", "-s", "0.8", "--grain-table", "grain.tbl", "in.y4m")
        self.assertEqual(Path("grain.tbl").read_text(), self.usual)

    def test_it_is_there_before_a_pipes_first_byte(self) -> None:
        Path("grain.tbl").write_text("stale")
        piped = self.run_tool("bash", "-o", "pipefail", "-c",
                              '"$0" -y -s 0.8 --grain-table grain.tbl in.y4m - |'
                              '{ dd bs=1 count=1; cp grain.tbl early.tbl; cat; }', PROGRAM)
        self.assertEqual(Path("early.tbl").read_text(), self.usual)
        self.assertTrue(piped == Path("clean.y4m").read_bytes())

    def test_between_two_pipes_it_is_refused(self) -> None:
        self.assert_refused(1, "grain.tbl: between two pipes", "--grain-table", "grain.tbl", "-",
                            "-", input=Path("in.y4m").read_bytes())


class OddInputs(GrainCase):
    def test_nothing_removed_gives_no_grain(self) -> None:
        _, added = self.round_trip(scene(2), "--strength", "0")
        self.assertEqual([grain_of(added, plane).sigma for plane in (Y, CB, CR)], [0, 0, 0])

    def test_rgb_is_measured_as_yuv(self) -> None:
        make_source(scene(chroma=(0, 0)))
        ffmpeg("-i in.y4m -pix_fmt gbrp10le -c:v ffv1 rgb.mkv")
        self.denoise("--grain-table", "grain.tbl", "--lossless", "rgb.mkv", "clean.mkv")
        ffmpeg("-i clean.mkv -pix_fmt yuv420p clean.y4m")
        self.run_tool(*recipe("aomenc")[1])
        added = self.put_back()
        self.assert_alike(grain_of(difference("in.y4m", "clean.y4m")), grain_of(added))
        self.assertLess(grain_of(added, CB).sigma, 0.5)

    def test_decoders_accept_the_table(self) -> None:
        make_source(scene(1))
        self.denoise("in.y4m", "clean.y4m")
        for size, layout in ("1x1", "yuv444p"), ("5x3", "yuv420p16le"), ("64x48", "gray"):
            with self.subTest(size=size, layout=layout):
                make_noisy("odd.nut", size, 3, f"-y -pix_fmt {layout} -c:v rawvideo")
                self.denoise("-y", "--grain-table", "grain.tbl", "odd.nut", "odd-clean.nut")
                self.assertEqual(segments()[0]["sCb"] == [0], layout == "gray")
                self.run_tool(*recipe("aomenc")[1])
                self.assertEqual(len(self.put_back()), 1)


if __name__ == "__main__":
    main()
