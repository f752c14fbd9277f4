"""Wrong usage, unusable files and damaged input: one line, and the documented status."""

import os
import re
from pathlib import Path

from harness import TONE, TestCase, ffmpeg, frame_times, main, make_noisy


class Errors(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m")

    def test_bad_numbers(self) -> None:
        nonsense = ["", "abc", "1,5,", " 2", "2 ", "2x", "-1", "nan", "inf", "1e999", "0x10", "."]
        for option, more in [("--strength", "101"), ("--luma-strength", "101"),
                             ("--chroma-strength", "101"), ("--sigma", "256"),
                             ("--threads", "0 1.5 257 4294967297")]:
            for value in nonsense + more.split():
                with self.subTest(option=option, value=value):
                    self.assert_refused(2, re.escape(f"{option}: '{value}' is not a"),
                                        option, value, "in.y4m", "out.y4m")

    def test_wrong_usage(self) -> None:
        for arguments, cause in [("", "INPUT and OUTPUT are missing"),
                                 ("in.y4m", "OUTPUT is missing"),
                                 ("in.y4m a.y4m b.y4m", "b.y4m: one argument too many"),
                                 ("--loud in.y4m out.y4m", "--loud: unknown"),
                                 ("-qZ in.y4m out.y4m", "-Z: unknown"),
                                 ("--quiet=1 in.y4m out.y4m", "--quiet: this option takes no"),
                                 ("in.y4m out.y4m -s", "--strength: a value is missing"),
                                 ("-b abacus in.y4m out.y4m", "--backend: 'abacus'"),
                                 ("--depth 11 in.y4m -", "--depth: '11' is not one of 8, 9"),
                                 ("--field-order t in.y4m -", "--field-order: 't' is not one"),
                                 ("--progress dots in.y4m -", "--progress: 'dots' is not one"),
                                 ("-x preset in.y4m -", "--codec-option takes KEY=VALUE"),
                                 ("--crf 9 --lossless in.y4m -", "--crf and --lossless exclude"),
                                 ("-c wax in.y4m -", "this FFmpeg has no video encoder"),
                                 ("-f wax in.y4m -", "--format: 'wax'"),
                                 ("in.y4m out.txt", "out.txt: the extension"),
                                 ("in.y4m out", "out: the extension")]:
            with self.subTest(arguments):
                self.assert_refused(2, cause, *arguments.split())

    def test_the_backend_option_outranks_the_environment(self) -> None:
        environment = {**os.environ, "AVDENOISE_BACKEND": "abacus"}
        self.assert_refused(2, "AVDENOISE_BACKEND: 'abacus'", "in.y4m", "out.y4m", env=environment)
        self.denoise("-b", "cpu", "in.y4m", "out.y4m", env=environment)

    def test_unusable_inputs(self) -> None:
        Path("empty.mp4").touch()
        Path("text.mp4").write_text("<html>404</html>\n")
        Path("header.y4m").write_text("YUV4MPEG2 W16 H16 F25:1\n")
        Path("wide.y4m").write_text("YUV4MPEG2 W40000 H16 F25:1\nFRAME\n")
        Path("folder").mkdir()
        ffmpeg(f"{TONE} sound.wav")
        for name, cause in [("missing.mp4", "No such file"), ("empty.mp4", "the input is empty"),
                            ("text.mp4", "not a readable video"), ("folder", "Is a directory"),
                            ("sound.wav", "the file has no video"), ("header.y4m", ".* no frames"),
                            ("wide.y4m", "40000x16 is too large")]:
            with self.subTest(name):
                self.assert_refused(1, f"{name}: {cause}", name, "out.mkv")
        self.assert_refused(1, "standard input: the input is empty", "-", "out.mkv")

    def test_unwritable_outputs(self) -> None:
        Path("folder.mkv").mkdir()
        for name, cause in [("missing/out.mkv", "No such file"), ("folder.mkv", "Is a directory"),
                            ("in.y4m/out.mkv", "Not a directory")]:
            with self.subTest(name):
                self.assert_refused(1, f"{name}: {cause}", "-y", "in.y4m", name)

    def test_a_read_only_folder(self) -> None:
        if os.geteuid() == 0:
            self.skipTest("root may write anywhere")
        Path("locked").mkdir(0o555)
        self.assert_refused(1, "locked/out.y4m: Permission denied", "in.y4m", "locked/out.y4m")

    def test_control_characters_in_names_are_escaped(self) -> None:
        self.assert_refused(1, re.escape(r"a\x0ab\x1b.mp4: No such"), "a\nb\x1b.mp4", "out.y4m")
        self.assert_refused(1, re.escape(r"é\x9b\u009b\u202e: No such"),
                            "é" + os.fsdecode(b"\x9b") + "\x9b\u202e", "out.y4m")

    def test_control_characters_in_metadata_are_escaped(self) -> None:
        make_noisy("in.mkv", options=f"{TONE} -c:v ffv1 -c:a flac -metadata:s:a language=\x1b[m "
                                     "-metadata:s:a title=\x1b[2J\x07")
        shown = self.denoise("-v", "in.mkv", "out.y4m").stderr
        self.assertIn(b"stream 1", shown)
        self.assertNotRegex(shown, rb"[\x00-\x09\x0b-\x1f]")

    def test_truncated_input_is_salvaged(self) -> None:
        for name, options in [("cut.y4m", ""), ("cut.mkv", "-c:v ffv1"),
                              ("cut.ts", "-c:v mpeg2video -g 1"),
                              ("cut.mp4", "-c:v mpeg4 -g 1 -movflags faststart")]:
            with self.subTest(name):
                make_noisy(name, options=options)
                os.truncate(name, os.path.getsize(name) * 6 // 10 | 1)
                result = self.denoise("-qy", name, "out.y4m", status=3)
                saved = len(frame_times("out.y4m"))
                self.assertIn(saved, range(4, 10))
                self.assert_one_line(result, f"{name}: the input is damaged .*saved {saved} frames")


if __name__ == "__main__":
    main()
