"""Labels that change how the picture is shown are kept or applied, and no frame loses its shape."""

import struct
from pathlib import Path

from harness import (NOISE, TestCase, error, ffmpeg, frame_times, main, make_noisy, picture, pixels,
                     probe, video)
from structure import ENTRY, add_box, box

EXACT = ["-y", "-s0", "--lossless"]
ONE = 1 << 16


def turn(name: str, a: int, b: int, c: int, d: int) -> None:
    file = bytearray(Path(name).read_bytes())
    struct.pack_into(">5i", file, file.rindex(b"tkhd") + 44, a, b, 0, c, d)
    Path(name).write_bytes(file)


def shapes(name: str) -> list[tuple[int, int, str]]:
    found = probe(name, "-select_streams v -show_entries frame=width,height,sample_aspect_ratio")
    return [(f["width"], f["height"], f.get("sample_aspect_ratio", "1:1")) for f in found["frames"]]


def make_changing(name: str, codec: str, *parts: str, frames: int = 6) -> None:
    """Each part is a size and a pixel aspect."""
    Path("joined.ts").write_bytes(b"".join(
        ffmpeg(f"{picture(part.split()[0], frames)},{NOISE},setsar={part.split()[1]} -c:v {codec} "
               "-f mpegts -") for part in parts))
    if name != "joined.ts":
        ffmpeg(f"-y -i joined.ts -c copy {name}")


class Turning(TestCase):
    def test_every_turn_and_flip(self) -> None:
        for layout, size in [("yuv420p", "96x64"), ("yuv444p10le", "33x17"), ("rgb24", "33x17")]:
            for matrix, filters in [((0, ONE, -ONE, 0), "transpose=clock"),
                                    ((0, -ONE, ONE, 0), "transpose=cclock"),
                                    ((-ONE, 0, 0, -ONE), "hflip,vflip"),
                                    ((-ONE, 0, 0, ONE), "hflip"), ((ONE, 0, 0, -ONE), "vflip"),
                                    ((0, ONE, ONE, 0), "transpose=cclock_flip"),
                                    ((0, -ONE, -ONE, 0), "transpose=clock_flip")]:
                with self.subTest(layout=layout, filters=filters):
                    codec = "png" if layout == "rgb24" else "ffv1"
                    make_noisy("in.mov", size, 1, f"-y -c:v {codec} -pix_fmt {layout}")
                    expected = ffmpeg(f"-i in.mov -vf {filters} -f rawvideo -")
                    turn("in.mov", *matrix)
                    self.assertIn(b"upright", self.denoise(*EXACT, "in.mov", "out.nut").stderr)
                    self.assertTrue(pixels("out.nut") == expected)

    def test_subsampling_fields_and_aspect_turn_too(self) -> None:
        make_noisy("in.mov", options="-c:v ffv1 -pix_fmt yuv422p10le -vf setsar=4/3,setfield=tff")
        luma = "-frames:v 1 -vf extractplanes=y{} -f rawvideo -"
        expected = ffmpeg("-i in.mov " + luma.format(",transpose=clock"))
        turn("in.mov", 0, ONE, -ONE, 0)
        self.denoise(*EXACT, "in.mov", "out.y4m")
        self.assertIn(b" W64 H96 F25:1 Ip A3:4 C422p10 ", Path("out.y4m").read_bytes()[:60])
        self.assertTrue(ffmpeg("-i out.y4m " + luma.format("")) == expected)
        turn("in.mov", ONE, 0, 0, -ONE)
        self.assertIn(b" Ib ", self.denoise(*EXACT, "in.mov", "-").stdout[:60])

    def test_a_container_that_holds_it_keeps_the_label(self) -> None:
        make_noisy("in.mp4")
        turn("in.mp4", 0, -ONE, ONE, 0)
        self.assertEqual(self.denoise("in.mp4", "out.mp4").stderr, b"")
        self.assertEqual(video("out.mp4")["side_data_list"], video("in.mp4")["side_data_list"])
        self.denoise("--part=1/1", "in.mp4", "parts")
        self.denoise("-y", "--join", "parts", "in.mp4", "out.mp4")
        self.assertEqual(video("out.mp4")["side_data_list"], video("in.mp4")["side_data_list"])

    def test_parts_are_turned_once(self) -> None:
        make_noisy("in.mp4")
        turn("in.mp4", 0, -ONE, ONE, 0)
        self.denoise(*EXACT, "--resume", "in.mp4", "out.ts")
        self.denoise(*EXACT, "-f", "ts", "--part=1/1", "in.mp4", "turned")
        self.denoise(*EXACT, "--part=1/1", "in.mp4", "plain")
        for parts, output in [("turned", "out.mp4"), ("turned", "1.y4m"), ("plain", "2.y4m")]:
            self.denoise("--join", parts, "in.mp4", output)
        for output in ["out.ts", "out.mp4", "1.y4m", "2.y4m"]:
            self.assertTrue(pixels(output) == pixels("in.mp4"), output)

    def test_another_angle_is_named(self) -> None:
        make_noisy("in.mp4")
        turn("in.mp4", 46341, 46341, -46341, 46341)
        self.assert_one_line(self.denoise("in.mp4", "out.y4m"), "out.y4m: dropping the rotation")

    def test_cropping(self) -> None:
        make_noisy("in.mov", options="-c:v libx264 -qp 0 -pix_fmt yuv420p")
        expected = ffmpeg("-i in.mov -vf crop=80:48:2:12,transpose=clock -f rawvideo -")
        aperture = box("clap", struct.pack(">8i", 80, 1, 48, 1, -6, 1, 8, 2))
        add_box("in.mov", f"{ENTRY}/avc1", aperture)
        turn("in.mov", 0, ONE, -ONE, 0)
        self.assertIn(b"cropping the picture", self.denoise(*EXACT, "in.mov", "out.y4m").stderr)
        self.assertTrue(pixels("out.y4m") == expected)
        self.assertEqual(self.denoise(*EXACT, "in.mov", "out.mov").stderr, b"")
        self.assertEqual(Path("out.mov").read_bytes().count(aperture), 1)

    def test_an_aspect_that_cannot_be_kept_is_applied(self) -> None:
        make_noisy("in.mkv", frames=1, options="-vf setsar=3/2")
        self.assertIn(b"square pixels", self.denoise("in.mkv", "out.bmp").stderr)
        self.assertEqual(shapes("out.bmp"), [(144, 64, "1:1")])


class Changes(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.need_encoder("libx264")

    def test_broadcasts_follow_every_change(self) -> None:
        for codec in ["libx264", "libx265 -x265-params log-level=none", "mpeg2video"]:
            make_changing("joined.ts", codec, "96x72 1", "128x72 1", "96x72 4/3", "96x72 1")
            self.denoise("-qy", "joined.ts", "out.ts")
            self.assertEqual(shapes("out.ts"), [
                shape for shape in [(96, 72, "1:1"), (128, 72, "1:1"), (96, 72, "4:3"),
                                    (96, 72, "1:1")] for _ in range(6)], codec)

    def test_other_containers_get_a_size_that_holds_all(self) -> None:
        make_changing("joined.ts", "libx264", "64x48 1", "96x96 4/3", "128x72 1")
        for output in ["out.y4m", "out.mp4", "out.mkv"]:
            self.assertIn(b"into 172x96", self.denoise(*EXACT, "joined.ts", output).stderr)
            self.assertEqual(shapes(output), [(172, 96, "1:1")] * 18)
        row = ffmpeg("-i out.y4m -frames:v 1 -vf crop=172:2:0:40 -f rawvideo -")[:172]
        self.assertEqual((set(row[:20]), set(row[-20:])), ({16}, {16}))
        self.assertNotIn(16, row[20:-20])

    def test_each_size_is_denoised_as_it_is(self) -> None:
        make_changing("in.mkv", "libx264 -qp 0", "48x32 1", "96x64 1", frames=12)
        self.denoise("--lossless", "in.mkv", "out.mkv")
        clean = ffmpeg(f"{picture()} -pix_fmt yuv420p -f rawvideo -")
        source, result = (ffmpeg(f"-i {name} -noautoscale -f rawvideo -")[-len(clean):]
                          for name in ["in.mkv", "out.mkv"])
        self.assertLess(error(result, clean), error(source, clean) / 2)

    def test_parts_and_ranges(self) -> None:
        make_changing("in.mkv", "libx264", "48x32 1", "96x64 1", "48x32 1", frames=20)
        every = "-noautoscale -fps_mode passthrough -f rawvideo -"
        job = ["-p", "veryfast", "--lossless"]
        self.denoise(*job, "in.mkv", "whole.mkv")
        self.denoise(*job, "--resume", "in.mkv", "resumed.mkv")
        for part in range(1, 7):
            self.denoise(*job, "-f", "mkv", f"--part={part}/6", "in.mkv", "parts")
        self.denoise("--join", "parts", "in.mkv", "joined.mkv")
        whole = ffmpeg(f"-i whole.mkv {every}")
        for output in ["resumed.mkv", "joined.mkv"]:
            self.assertTrue(ffmpeg(f"-i {output} {every}") == whole, output)
            self.assertEqual(frame_times(output), frame_times("in.mkv"))
        self.denoise(*job, "--start=1.6", "in.mkv", "end.y4m")
        self.assertTrue(pixels("end.y4m") == whole[-20 * 48 * 48:])

    def test_a_larger_frame_from_a_pipe_needs_leave(self) -> None:
        make_changing("joined.ts", "libx264", "48x32 1", "96x64 1")
        source = Path("joined.ts").read_bytes()
        said = self.denoise("-q", "-", "out.mp4", input=source, status=1).stderr
        self.assertRegex(said, rb"lose the resolution of frames of 96x64.*\.ts")
        self.denoise("--allow-loss", "-", "out.mp4", input=source)
        self.assertEqual(len(shapes("out.mp4")), 12)


if __name__ == "__main__":
    main()
