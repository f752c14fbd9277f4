"""Folders as input and as output."""

import json
import os
import re
import shutil
from pathlib import Path

from harness import TONE, TestCase, ffmpeg, main, make_noisy

DATE = 1_600_000_000_123_456_789


def tree(folder: str) -> set[str]:
    return {os.path.relpath(os.path.join(top, name), folder)
            for top, _, names in os.walk(folder) for name in names}


class Card(TestCase):
    CLIPS = {"100/IMG_0001.y4m", "101/IMG_0001.y4m"}

    def setUp(self) -> None:
        super().setUp()
        for frames, name in enumerate(sorted(self.CLIPS), 4):
            Path("card", name).parent.mkdir(parents=True)
            make_noisy(f"card/{name}", "48x32", frames)
            os.utime(f"card/{name}", ns=(DATE, DATE))

    def test_the_tree_is_mirrored_with_its_dates(self) -> None:
        result = self.denoise("-O", "clean", "card/")
        self.assertRegex(result.stderr.decode(),
                         r"in all, 20.9 kB in, 20.9 kB out\n.*: 2 done, 0 skipped, 0 damaged, 0 f")
        self.assertEqual(tree("clean"), self.CLIPS)
        for name in self.CLIPS:
            self.assertEqual(Path("clean", name).stat().st_mtime_ns, DATE)
            self.assertTrue(Path("clean", name).read_bytes() ==
                            self.denoise(f"card/{name}", "-").stdout)

    def test_ways_to_name_the_folders(self) -> None:
        within = {f"card/{name}" for name in self.CLIPS}
        for line, names in [("card/ out/", self.CLIPS), ("card/ out", self.CLIPS),
                            ("card/. out/", self.CLIPS), ("card out/", within),
                            ("card/100 card/101 out/", self.CLIPS),
                            ("card/100/IMG_0001.y4m out/", {"IMG_0001.y4m"})]:
            with self.subTest(line):
                shutil.rmtree("out", ignore_errors=True)
                self.denoise(*line.split())
                self.assertEqual(tree("out"), names)
        self.denoise("-y", "card/101/IMG_0001.y4m", "out")
        self.assertEqual(Path("out/IMG_0001.y4m").read_bytes().count(b"FRAME\n"), 5)

    def test_what_is_not_video_is_counted(self) -> None:
        make_noisy("card/100/IMG_0002.JPG", frames=1)
        ffmpeg(f"{TONE} card/memo.m4a")
        Path("card/100/IMG_0001.XML").write_text("<clip/>")
        Path("card/log.txt").write_text("take 1\n" * 999)
        Path("card/100/._IMG_0001.y4m").write_bytes(bytes(99))
        Path("card/empty").touch()
        os.mkfifo("card/pipe.mkv")
        shutil.copytree("card/101", "card/.Trashes")
        result = self.denoise("--progress=json", "card/", "out/")
        summary = json.loads(result.stderr.splitlines()[-1])
        self.assertEqual((summary["done"], summary["failed"], summary["passed_over"]), (2, 0, 7))
        self.assertEqual(tree("out"), self.CLIPS)
        self.assertIn(b"passed over 7 files", self.denoise("-y", "card/", "out/").stderr)

    def test_a_clip_that_cannot_be_read_is_not_passed_over(self) -> None:
        Path("card/broken.MOV").write_bytes(bytes(range(256)) * 9)
        Path("card/gone.mp4").symlink_to("nowhere")
        result = self.denoise("card/", "out/", status=1)
        self.assertIn(b"2 done, 0 skipped, 0 damaged, 2 failed", result.stderr)

    def test_inputs_as_a_shell_names_them(self) -> None:
        Path("clip.XML").write_text("<clip/>")
        make_noisy("bare.mkv")
        os.rename("bare.mkv", "bare")
        result = self.denoise("-O", "out", "bare", "clip.XML", "no-card/", status=1)
        self.assertRegex(result.stderr.decode(), "no-card/: No such file.*\n.*passed over 1 .*\n"
                                                 ".*1 done, 0 skipped, 0 damaged, 1 failed")
        self.assertEqual(tree("out"), {"bare"})

    def test_it_enters_neither_its_output_nor_a_loop(self) -> None:
        Path("card/100/up").symlink_to("..")
        Path("card/again.y4m").symlink_to("100/IMG_0001.y4m")
        for _ in range(2):
            self.denoise("-y", "-O", "card/101/../clean", "card/")
        self.assertEqual(tree("card/clean"), self.CLIPS | {"again.y4m"})

    def test_no_clip_is_overwritten(self) -> None:
        self.assert_refused(1, ".*this is an input", "-y", "-O", "card", "card/")
        self.assert_refused(1, ".*this is an input", "-y", "-O", ".", "card")
        self.assert_refused(2, ".*would get this name", "card/100/", "card/101/", "out/")
        self.assert_refused(1, "card: Is a directory; .* ends in a slash", "card", "out.mkv")

    def test_a_folder_of_images_gets_advice(self) -> None:
        Path("scan").mkdir()
        make_noisy("scan/%04d.png", frames=2)
        self.assertIn(b"numbered images need", self.denoise("scan/", "out/").stderr)

    def test_skipping_still_tells_of_damage(self) -> None:
        Path("card/cut.y4m").write_bytes(Path("card/101/IMG_0001.y4m").read_bytes()[:-99])
        self.denoise("card/", "out/", status=3)
        for _ in "as it was left", "after its outputs were read":
            result = self.denoise("--skip-existing", "card/", "out/", status=3)
            self.assertRegex(result.stderr.decode(), "card/cut.y4m: the input is damaged.*\n"
                                                     ".*: 0 done, 2 skipped, 1 damaged, 0 failed")
            for name in tree("out"):
                Path("out", name).read_bytes()
        self.denoise("--skip-existing", "card/cut.y4m", "out/cut.y4m", status=3)

    def test_the_bar_is_that_of_the_whole_batch(self) -> None:
        shown = re.findall(r"(\d+)%  file (\d) of 2(?:.* fps, (\d):\d\d:\d\d left)?",
                           self.denoise("-q", "--progress=bar", "card/", "out/").stderr.decode()
                           .replace("\r", "\n"))
        self.assertIn(("44", "1", "0"), shown)
        self.assertEqual(shown[-1], ("100", "2", "0"))

    def test_many_are_analysed(self) -> None:
        names = [f"card/{name}" for name in sorted(self.CLIPS)]
        lines = self.denoise("--analyze", "--json", "card").stdout.splitlines()
        self.assertEqual(list(map(json.loads, lines)), [
            json.loads(self.denoise("--analyze", "--json", name).stdout) for name in names])
        table = self.denoise("--analyze", names[0], "missing", names[1], status=1).stdout.decode()
        self.assertEqual(re.findall(r"^(\S+):\nScene ", table, re.M), names)


if __name__ == "__main__":
    main()
