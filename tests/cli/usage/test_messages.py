"""Help, verbosity and what is shown on a terminal."""

import contextlib
import os
import subprocess

from harness import PROGRAM, TestCase, main, make_noisy


def run_on_terminal(*arguments: str) -> tuple[int, str]:
    ours, theirs = os.openpty()
    shown = b""
    with subprocess.Popen([PROGRAM, *arguments], stdin=theirs, stdout=theirs,
                          stderr=theirs) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    return process.returncode, shown.decode()


class Messages(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m")

    def test_version(self) -> None:
        self.assertRegex(self.denoise("--version").stdout, rb"\Aavdenoise \d+\.\d+\.\d+\n\Z")

    def test_silent_without_a_terminal(self) -> None:
        result = self.denoise("in.y4m", "out.y4m")
        self.assertEqual((result.stdout, result.stderr), (b"", b""))

    def test_verbose_names_device_encoder_and_noise(self) -> None:
        shown = self.denoise("-v", "--sigma", "7", "in.y4m", "out.y4m").stderr.decode()
        for expected in ["denoising on cpu", "encoding 96x64 yuv420p with y4m",
                         "scene at frame 0: noise Y 7.00, U 7.00, V 7.00"]:
            self.assertIn(expected, shown)

    def test_progress_on_a_terminal(self) -> None:
        status, shown = run_on_terminal("in.y4m", "out.y4m")
        self.assertEqual(status, 0)
        self.assertRegex(shown, r"100%  frame 12 of 12, [\d.]+ fps, 0:00:00 left\r +\ravdenoise: ")

    def test_the_progress_style_outranks_the_terminal(self) -> None:
        status, shown = run_on_terminal("--progress", "none", "in.y4m", "out.y4m")
        self.assertEqual(status, 0)
        self.assertRegex(shown, r"\Aavdenoise: in.y4m: 12 frames at .*\n\Z")
        self.assertIn(b"frame 12 of 12", self.denoise("--progress", "bar", "in.y4m", "-").stderr)

    def test_quiet_hides_progress(self) -> None:
        self.assertEqual(run_on_terminal("-q", "in.y4m", "out.y4m"), (0, ""))

    def test_no_video_on_or_from_a_terminal(self) -> None:
        self.assertEqual(run_on_terminal("in.y4m", "-"),
                         (1, "avdenoise: standard output: will not write video to a terminal\r\n"))
        self.assertEqual(run_on_terminal("-", "out.y4m"),
                         (1, "avdenoise: standard input: will not read video from a terminal\r\n"))


if __name__ == "__main__":
    main()
