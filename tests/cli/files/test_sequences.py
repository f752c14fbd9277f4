"""Stills and numbered images, in and out."""

import os
import struct
from pathlib import Path

from harness import TestCase, frame_times, main, make_noisy, pixels, video


class Sequences(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.%04d.png", frames=4, options="-start_number 9998")
        self.numbers = [9998, 9999, 10000, 10001]
        Path("out").mkdir()

    def assert_copied(self, numbers: list[int]) -> None:
        self.assertEqual(set(os.listdir("out")), {f"{number}.png" for number in numbers})
        for number in numbers:
            self.assertTrue(pixels(f"out/{number}.png") == pixels(f"in.{number}.png"), number)

    def test_any_first_number_is_found_and_kept(self) -> None:
        for stray in ["in.12.png", "in.09000.png", "in.9000.jpg", "in.-001.png", "on.9000.png"]:
            Path(stray).touch()
        self.denoise("-s", "0", "in.%04d.png", "out/%d.png")
        self.assert_copied(self.numbers)

    def test_a_gap_is_named_and_kept(self) -> None:
        os.remove("in.9999.png")
        self.assert_one_line(self.denoise("-qs0", "in.%04d.png", "out/%d.png"),
                             "in.%04d.png: image 9999 is missing")
        self.assert_copied([9998, 10000, 10001])

    def test_a_bad_image_ends_the_sequence(self) -> None:
        for content in [b"", b"not an image"]:
            Path("in.10000.png").write_bytes(content)
            self.assert_one_line(self.denoise("-qys0", "in.%04d.png", "out/%d.png", status=3),
                                 ".*image 10000.*saved 2 ")
            self.assert_copied([9998, 9999])

    def test_no_image_matches(self) -> None:
        self.assert_refused(1, "gone.%d.png: no file has this name", "gone.%d.png", "out.mkv")

    def test_replacing_needs_y(self) -> None:
        Path("out/10000.png").write_text("old")
        self.assert_refused(1, "out/10000.png: the file exists", "in.%04d.png", "out/%d.png")
        self.denoise("-ys0", "in.%04d.png", "out/%d.png")
        self.assert_copied(self.numbers)

    def test_a_late_clash_leaves_no_image(self) -> None:
        make_noisy("in.nut", frames=4, options="-c:v png")
        Path("out/3.png").write_text("old")
        self.assert_refused(1, "out/3.png: the file exists", "-q", "in.nut", "out/%d.png")
        self.assertEqual(os.listdir("out"), ["3.png"])

    def test_no_input_image_is_overwritten(self) -> None:
        os.symlink("../in.10001.png", "out/9998.png")
        self.assert_refused(1, "in.9998.png: this is the input", "-y", "in.%04d.png", "in.%d.png")
        self.assert_refused(1, "out/9998.png: this is the input", "-y", "in.%d.png", "out/%d.png")
        self.assert_refused(1, "in.9999.png: this is the input", "-y", "in.%d.png", "in.9999.png")
        self.assert_refused(1, "./in.9998.png: this is an input", "-y", "-O", ".", "in.%d.png")

    def test_names_that_only_look_like_patterns(self) -> None:
        image = Path("in.9998.png").read_bytes()
        for name in ["100%done.png", "in.%04d.png"]:
            Path(name).write_bytes(image)
            self.denoise("-O", "out", name)
        self.denoise("100%done.png", "out/50%done.png")
        self.assertEqual(set(os.listdir("out")), {"100%done.png", "in.%04d.png", "50%done.png"})

    def test_a_still_through_pipes_has_the_type_asked_for(self) -> None:
        for name, magic in [("jpg", b"\xff\xd8"), ("png", b"\x89P"), ("bmp", b"BM")]:
            result = self.denoise("-f", name, "-", "-", input=Path("in.9998.png").read_bytes())
            self.assertEqual(result.stdout[:2], magic)

    def test_a_photo_with_a_second_picture_inside_is_one_frame(self) -> None:
        make_noisy("main.jpg", frames=1)
        make_noisy("preview.jpg", "48x32", 1)
        Path("photo.jpg").write_bytes(Path("main.jpg").read_bytes() +
                                      Path("preview.jpg").read_bytes())
        self.assertTrue(self.denoise("photo.jpg", "-").stdout ==
                        self.denoise("main.jpg", "-").stdout)


class Rates(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("%04d.dpx", frames=4)

    def put_in_headers(self, rate: float) -> None:
        """FFmpeg writes no header for film, so this makes room for one."""
        for path in Path().glob("*.dpx"):
            data = bytearray(path.read_bytes())
            order = ">" if data.startswith(b"SDPX") else "<"
            start, = struct.unpack_from(f"{order}I", data, 4)
            data[start:start] = b"\xff" * (2048 - start)
            struct.pack_into(f"{order}I", data, 4, 2048)
            struct.pack_into(f"{order}f", data, 1724, rate)
            path.write_bytes(data)

    def assert_rate(self, rate: float, *options: str) -> None:
        self.denoise("-y", *options, "%04d.dpx", "out.nut")
        self.assertEqual([round(time * rate, 3) for time in frame_times("out.nut")], [0, 1, 2, 3])

    def test_the_option_outranks_the_headers(self) -> None:
        self.assert_rate(25)
        self.put_in_headers(23.976)
        self.assert_rate(24000 / 1001)
        for typed, rate in ("18", 18), ("50/3", 50 / 3), ("29,97", 30000 / 1001):
            self.assert_rate(rate, "--rate", typed)

    def test_parts_keep_it(self) -> None:
        for part in "1/2", "2/2":
            self.denoise("--rate=18", "--part", part, "%04d.dpx", "parts")
        self.denoise("--join", "parts", "%04d.dpx", "out.y4m")
        self.assertEqual(video("out.y4m")["r_frame_rate"], "18/1")
        self.assertTrue(Path("out.y4m").read_bytes() ==
                        self.denoise("--rate=18", "%04d.dpx", "-").stdout)

    def test_mistakes(self) -> None:
        for typed in "0", "1/0", "1001", "fast":
            self.assert_refused(2, f"--rate: '{typed}' is not a rate", f"--rate={typed}", "a", "-")
        make_noisy("in.y4m")
        self.assert_refused(1, "in.y4m: --rate is only for images", "--rate=18", "in.y4m", "-")


if __name__ == "__main__":
    main()
