"""The output appears whole or not at all, and harms no other file."""

import os
import resource
import signal
import subprocess
from pathlib import Path

from harness import PROGRAM, TIMEOUT, TestCase, main, make_noisy


class OutputFile(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m", frames=30)
        self.source = Path("in.y4m").read_bytes()

    def start_midway(self, *arguments: str, most_files: int = 0) -> "subprocess.Popen[bytes]":
        """Returns once the program has read more than a pipe holds, with its input still open."""
        def prepare() -> None:
            for number in [signal.SIGINT, signal.SIGHUP]:
                signal.signal(number, signal.SIG_DFL)
            if most_files:
                resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

        process = subprocess.Popen([PROGRAM, *arguments], stdin=subprocess.PIPE,
                                   stderr=subprocess.PIPE, preexec_fn=prepare)
        self.addCleanup(process.kill)
        assert process.stdin
        process.stdin.write(self.source)
        process.stdin.flush()
        return process

    def test_a_grain_table_never_replaces_the_video(self) -> None:
        make_noisy("noisy.y4m")
        self.assert_refused(1, "./new.mkv: this is OUTPUT", "-y", "--grain-table=./new.mkv",
                            "noisy.y4m", "new.mkv")

    def test_replacing_needs_y_and_keeps_the_mode(self) -> None:
        Path("out.y4m").write_text("old")
        Path("out.y4m").chmod(0o640)
        self.assert_refused(1, "out.y4m: the file exists; use -y", "in.y4m", "out.y4m")
        self.denoise("-y", "in.y4m", "out.y4m")
        status = os.stat("out.y4m")
        self.assertEqual((status.st_size, status.st_mode & 0o777), (len(self.source), 0o640))

    def test_a_new_file_follows_the_umask_and_is_alone(self) -> None:
        self.denoise("in.y4m", "out.y4m", umask=0o027)
        self.assertEqual(os.stat("out.y4m").st_mode & 0o777, 0o640)
        self.assertEqual(sorted(os.listdir()), ["in.y4m", "out.y4m"])

    def test_the_input_is_never_overwritten(self) -> None:
        os.link("in.y4m", "hard.y4m")
        os.symlink("in.y4m", "soft.y4m")
        for name in ["in.y4m", "./in.y4m", "hard.y4m", "soft.y4m"]:
            self.assert_refused(1, f"{name}: this is the input", "-y", "in.y4m", name)
        with open("in.y4m", "r+b") as file:
            self.assert_refused(1, "in.y4m: this is the input", "-y", "-", "in.y4m", stdin=file)
            self.assert_refused(1, "standard output: this is the input", "in.y4m", "-", stdout=file)

    def test_a_symbolic_link_is_written_through(self) -> None:
        Path("target.y4m").touch()
        os.symlink("target.y4m", "out.y4m")
        self.denoise("-y", "in.y4m", "out.y4m")
        self.assertTrue(Path("out.y4m").is_symlink())
        self.assertEqual(os.path.getsize("target.y4m"), len(self.source))

    def test_a_failed_write_leaves_the_older_file(self) -> None:
        Path("out.y4m").write_text("old")
        self.assert_refused(1, "out.y4m: File too large", "-y", "in.y4m", "out.y4m",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))

    def test_signals_leave_the_older_file(self) -> None:
        Path("out.y4m").write_text("old")
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
            with self.subTest(number.name), self.start_midway("-y", "-", "out.y4m") as process:
                process.send_signal(number)
                self.assertEqual(process.wait(TIMEOUT), -number)
                self.assertEqual(sorted(os.listdir()), ["in.y4m", "out.y4m"])
                self.assertEqual(Path("out.y4m").read_text(), "old")

    def test_a_kill_leaves_no_hidden_file(self) -> None:
        try:
            os.close(os.open(".", getattr(os, "O_TMPFILE", 0) | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no nameless files")
        for outputs in ["out.mp4", "--grain-table=grain.tbl out.y4m", "%d.png"]:
            with self.subTest(outputs), self.start_midway("-s0", "-", *outputs.split()) as process:
                assert process.stdin
                process.stdin.write(self.source[self.source.index(b"FRAME"):] * 3)
                process.kill()
                self.assertEqual(process.wait(TIMEOUT), -signal.SIGKILL)
                self.assertEqual(os.listdir(), ["in.y4m"])

    def test_more_images_than_files_may_be_open(self) -> None:
        with self.start_midway("-s0", "-", "%d.png", most_files=270) as process:
            process.communicate(timeout=TIMEOUT)
        self.assertEqual(set(os.listdir()), {"in.y4m", *(f"{n}.png" for n in range(1, 31))})

    def test_signals_leave_no_image(self) -> None:
        for number in [signal.SIGINT, signal.SIGTERM]:
            with self.subTest(number.name), self.start_midway("-s0", "-", "%d.png",
                                                              most_files=270) as process:
                assert process.stdin
                while not list(Path().glob(".avdenoise-*/*")):
                    process.stdin.write(self.source[self.source.index(b"FRAME"):])
                    process.stdin.flush()
                process.send_signal(number)
                self.assertEqual(process.wait(TIMEOUT), -number)
                self.assertEqual(os.listdir(), ["in.y4m"])

    def test_a_failing_disk_leaves_the_older_files(self) -> None:
        for name in ["out.y4m", "out.mp4", "1.png", "3.png"]:
            Path(name).write_text("old")
        before = sorted(os.listdir())
        cases = [(call, output) for call in ["write", "fsync", "close"]
                 for output in ["out.y4m", "out.mp4", "%d.png"]]
        for call, output in cases + [("rename", "%d.png")]:
            with self.subTest(call=call, output=output):
                result = self.denoise("-qys0", "in.y4m", output, status=1, env=self.with_shim(call))
                self.assertEqual(result.stderr.count(b"No space left on device"), 1)
                self.assertEqual(sorted(os.listdir()), before)
                for name in ["out.y4m", "out.mp4", "1.png", "3.png"]:
                    self.assertEqual(Path(name).read_bytes(), b"old")

    def test_devices_are_written_in_place(self) -> None:
        for options in ["", "-f mp4", "-f mkv"]:
            self.denoise(*options.split(), "in.y4m", "/dev/null")
        self.assertTrue(Path("/dev/null").is_char_device())
        if Path("/dev/full").exists():
            self.assert_refused(1, "/dev/full: No space left", "in.y4m", "/dev/full")

    def test_a_file_that_appears_meanwhile_is_spared(self) -> None:
        with self.start_midway("-", "out.y4m") as process:
            Path("out.y4m").write_text("theirs")
            self.assertIn(b"the file exists", process.communicate(timeout=TIMEOUT)[1])
        self.assertEqual(process.returncode, 1)
        self.assertEqual(sorted(os.listdir()), ["in.y4m", "out.y4m"])
        self.assertEqual(Path("out.y4m").read_text(), "theirs")

    def test_a_fifo_is_written_in_place(self) -> None:
        os.mkfifo("fifo")
        with subprocess.Popen([PROGRAM, "-qs", "0", "in.y4m", "fifo"]) as process:
            self.assertTrue(Path("fifo").read_bytes() == self.source)
        self.assertEqual(process.returncode, 0)
        self.assertTrue(Path("fifo").is_fifo())

    def test_a_reader_that_leaves_ends_the_run_quietly(self) -> None:
        read_end, write_end = os.pipe()
        os.close(read_end)
        self.addCleanup(os.close, write_end)
        for restore in [True, False]:  # Python itself ignores SIGPIPE
            result = self.denoise("in.y4m", "-", stdout=write_end, status=-signal.SIGPIPE,
                                  restore_signals=restore)
            self.assertEqual(result.stderr, b"")

    def test_names_are_only_file_names(self) -> None:
        for name in ["pipe:0", "cam1:12:30 été", "-take1", "100%done"]:
            with self.subTest(name):
                Path(name).write_bytes(self.source)
                self.denoise("-s", "0", "--", name, f"{name}.y4m")
                self.assertTrue(Path(f"{name}.y4m").read_bytes() == self.source)


if __name__ == "__main__":
    main()
