"""examples/denoise-with-parallel, on this machine alone."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import PROGRAM, TIMEOUT, Result, TestCase, frame_times, main, make_noisy, pixels

RECIPE = Path(__file__).resolve().parents[3] / "examples" / "denoise-with-parallel"
FAST = ["-p", "veryfast", "-j", "1"]

# Notes each call, and fails a part's first $FAILURES tries.
WRAPPER = """#!/bin/sh
printf '%s\\n' "$*" >>"$HOME/calls"
case $* in *"--part $FAILING "*)
    [ "$(grep -c -e "--part $FAILING " "$HOME/calls")" -gt "$FAILURES" ] || exit 1
esac
exec "$PROGRAM" "$@"
"""


class Parallel(TestCase):
    def setUp(self) -> None:
        super().setUp()
        home = tempfile.TemporaryDirectory(prefix="avdenoise-home-")
        self.addCleanup(home.cleanup)
        self.calls = Path(home.name, "calls")
        wrapper = Path(home.name, "avdenoise")
        wrapper.write_text(WRAPPER)
        wrapper.chmod(0o755)
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("PARALLEL", "XDG_", "GPUS"))}
        self.environment.update(HOME=home.name, PARALLEL_HOME=home.name, PROGRAM=PROGRAM,
                                PATH=home.name + os.pathsep + os.environ["PATH"])
        # moreutils has a program of the same name.
        if not shutil.which("parallel") or b"GNU parallel" not in subprocess.run(
                ["parallel", "--version"], stdin=subprocess.DEVNULL, capture_output=True,
                env=self.environment, timeout=TIMEOUT).stdout:
            self.skipTest("GNU parallel is not installed")
        make_noisy("in.y4m", "32x24")

    def recipe(self, *arguments: str, status: int = 0, **variables: str) -> Result:
        self.calls.write_text("")
        result = subprocess.run([str(RECIPE), *arguments, *FAST], stdin=subprocess.DEVNULL,
                                capture_output=True, env=self.environment | variables,
                                timeout=TIMEOUT)
        self.assertEqual(result.returncode, status, result.stderr.decode(errors="replace"))
        return result

    def tries(self, count: int) -> list[int]:
        calls = self.calls.read_text()
        return [calls.count(f"--part {index}/{count} ") for index in range(1, count + 1)]

    def test_a_part_that_fails_once_is_retried(self) -> None:
        self.recipe("3", "in.y4m", "out.mkv", FAILING="2/3", FAILURES="1")
        self.assertEqual(self.tries(3), [1, 2, 1])
        self.assertCountEqual(os.listdir(), ["in.y4m", "out.mkv"])
        self.denoise(*FAST, "in.y4m", "whole.mkv")
        self.assertTrue(pixels("out.mkv") == pixels("whole.mkv"))
        self.assertEqual(frame_times("out.mkv"), frame_times("whole.mkv"))

    def test_a_part_that_always_fails_leaves_the_others_for_the_next_run(self) -> None:
        self.recipe("3", "in.y4m", "out.mp4", status=1, FAILING="2/3", FAILURES="99")
        self.assertEqual(self.tries(3), [1, 3, 1])
        self.assertCountEqual(os.listdir(), ["in.y4m", "out.mp4.3-parts"])
        self.assertCountEqual(os.listdir("out.mp4.3-parts"), ["part-1-of-3", "part-3-of-3"])
        self.assertEqual(self.recipe("3", "in.y4m", "out.mp4").stderr.count(b"skipped"), 2)
        self.assertEqual(len(frame_times("out.mp4")), 12)

    def test_a_failed_join_keeps_the_parts(self) -> None:
        self.recipe("1", "in.y4m", "out.mkv", "--grain-table", "missing/grain.tbl", status=1)
        self.assertCountEqual(os.listdir(), ["in.y4m", "out.mkv.1-parts"])

    def test_awkward_names(self) -> None:
        name = "-a 'b' \"c\" {} {.} {=1=} $d `e` \\ & *\n:::"
        os.mkdir(name)
        os.rename("in.y4m", f"{name}/{name}.y4m")
        os.chdir(name)
        self.recipe("2", f"{name}.y4m", f"{name}2.y4m", "--grain-table", f"{name}.tbl")
        self.assertCountEqual(os.listdir(), [f"{name}.y4m", f"{name}2.y4m", f"{name}.tbl"])
        self.assertTrue(Path(f"{name}2.y4m").read_bytes()
                        == self.denoise(*FAST, "--", f"{name}.y4m", "-").stdout)

    def test_a_damaged_input_is_not_retried(self) -> None:
        os.truncate("in.y4m", os.path.getsize("in.y4m") - 100)
        self.recipe("2", "in.y4m", "out.mkv", status=3)
        self.assertEqual(self.tries(2), [1, 1])
        self.assertCountEqual(os.listdir(), ["in.y4m", "out.mkv"])

    def test_an_existing_file_is_noticed_before_any_work(self) -> None:
        Path("old.mkv").write_text("old")
        for arguments in [["old.mkv"], ["new.mkv", "--grain-table=old.mkv"], ["in.y4m", "-y"]]:
            self.recipe("1", "in.y4m", *arguments, status=1)
            self.assertEqual(self.tries(1), [0])
        self.recipe("1", "in.y4m", "old.mkv", "-y")
        self.assertEqual(len(frame_times("old.mkv")), 12)

    def test_each_slot_has_its_own_gpu(self) -> None:
        self.recipe("3", "in.y4m", "out.mkv", GPUS="2")
        devices = {call.split()[1] for call in self.calls.read_text().splitlines()
                   if call.startswith("--device ")}
        self.assertEqual(devices, {"0", "1"})


if __name__ == "__main__":
    main()
