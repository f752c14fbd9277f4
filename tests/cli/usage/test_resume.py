"""--resume."""

import fcntl
import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

from harness import (PROGRAM, TIMEOUT, TestCase, ffmpeg, frame_times, main, make_long, make_noisy,
                     picture, pixels)

RESUME = ["--resume", "-p", "veryfast", "-j", "1"]
FOLDER = Path("out.mkv.avdenoise-parts")


def start(*arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen([PROGRAM, *arguments], stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)


class Resume(TestCase):
    def stop_in_the_fourth_part(self) -> None:
        """It has 128 frames and is the first that does not fit."""
        make_long("in.y4m")
        limit = 48 * 32 * 3 // 2 * 100
        self.denoise(*RESUME, "-c", "rawvideo", "in.y4m", "out.mkv", status=1,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
        self.assertEqual(sorted(os.listdir(FOLDER)), ["lock", "part-1", "part-2", "part-3"])

    def assert_finishes(self, *options: str) -> str:
        result = self.denoise(*RESUME, "-c", "rawvideo", *options, "in.y4m", "out.mkv",
                              last_line=True)
        self.assertEqual(sorted(os.listdir()), ["in.y4m", "out.mkv"])
        self.denoise(*RESUME[1:], "in.y4m", "whole.mkv")
        self.assertTrue(pixels("out.mkv") == pixels("whole.mkv"))
        return result.stderr.decode()

    def test_killed_at_random_until_it_finishes(self) -> None:
        self.need_encoder("libx264")
        make_long("video.y4m", frames=600)
        ffmpeg("-i video.y4m -f lavfi -i sine=duration=24 -c:v libx264 -g 50 -c:a flac in.mkv")
        for seed, codec in enumerate(["ffv1", "libx264"]):
            # Parts end at the same frames however often the job stops, so even lossy ones agree.
            # x264's code for AVX-512 reads past so narrow a picture, and varies from run to run.
            plain = ["-x", "x264-params=asm=0"] * (codec == "libx264")
            job = [*RESUME, "-c", codec, *plain, "--grain-table"]
            began = time.monotonic()
            self.denoise(*job[codec == "ffv1":], "whole.tbl", "in.mkv", "whole.mkv")
            patience, chance, kills = (time.monotonic() - began) / 8, random.Random(seed), 0
            while FOLDER.exists() or not Path("out.mkv").exists():
                with start(*job, "out.tbl", "in.mkv", "out.mkv") as run:
                    time.sleep(chance.uniform(0, patience))
                    run.kill()
                    error = run.communicate(timeout=TIMEOUT)[1]
                if b"the file exists" not in error:  # killed at its very end, the time before
                    self.assertIn(run.returncode, [0, -signal.SIGKILL], error)
                kills += run.returncode == -signal.SIGKILL
                patience *= 1.15
            self.assertGreater(kills, 0)
            self.assertTrue(pixels("out.mkv") == pixels("whole.mkv"))
            self.assertEqual(frame_times("out.mkv"), frame_times("whole.mkv"))
            self.assertTrue(ffmpeg("-i out.mkv -f s16le -") == ffmpeg("-i in.mkv -f s16le -"))
            self.assertEqual(Path("out.tbl").read_text(), Path("whole.tbl").read_text())
            for name in ["out.mkv", "out.tbl", "whole.mkv", "whole.tbl"]:
                os.remove(name)

    def test_only_the_rest_is_done(self) -> None:
        self.stop_in_the_fourth_part()
        self.assertRegex(self.assert_finishes(), "continuing with part 4\n(.*\n)*.*: 232 frames at")

    def test_progress_counts_from_the_start(self) -> None:
        self.stop_in_the_fourth_part()
        events = map(json.loads, self.assert_finishes("--progress=json").splitlines())
        counts = [(e["frames"], e["total"]) for e in events if e["event"] == "progress"]
        self.assertEqual((counts[0], counts[-1]), ((129, 360), (360, 360)))

    def test_a_damaged_part_alone_is_made_again(self) -> None:
        self.stop_in_the_fourth_part()
        os.truncate(FOLDER / "part-2", 1000)
        (FOLDER / ".avdenoise-AbCdEf").touch()
        self.assertRegex(self.assert_finishes(), "(?s)part-2: this part is damaged.*with part 4")

    def test_damage_that_only_the_checksum_shows_is_mended(self) -> None:
        self.stop_in_the_fourth_part()
        part = bytearray((FOLDER / "part-2").read_bytes())
        part[part.index(b"PACK", len(part) // 3) + 500] ^= 0x80
        (FOLDER / "part-2").write_bytes(part)
        self.assertRegex(self.assert_finishes(), "part-2: this part is damaged; making it again")

    def test_each_part_is_read_once(self) -> None:
        ffmpeg(f"{picture('640x480', 60)} -c:v mpeg4 in.mkv")
        with start(*RESUME, "-b", "cpu", "-c", "rawvideo", "in.mkv", "out.mkv") as run:
            os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOWAIT)
            counts = Path(f"/proc/{run.pid}/io")
            if not counts.exists():
                self.skipTest("this system does not count what a process reads")
            read = int(counts.read_text().split()[1])
        self.assertEqual(run.returncode, 0)
        # The output is as large as the parts, and is read as it is checked.
        self.assertLess(read / os.path.getsize("out.mkv"), 2.6)

    def test_another_job_is_refused(self) -> None:
        self.stop_in_the_fourth_part()
        self.assert_refused(1, ".*part-1: .* other settings .* remove its folder", *RESUME, "-y",
                            "in.y4m", "out.mkv")
        make_noisy("other.y4m")
        self.assert_refused(1, ".*part-1: .* another input", *RESUME, "other.y4m", "out.mkv")

    def test_killed_between_the_output_and_the_cleaning(self) -> None:
        self.stop_in_the_fourth_part()
        Path("out.mkv").write_text("somebody else's")
        self.assert_refused(1, "out.mkv: the file exists", *RESUME, "in.y4m", "out.mkv")
        (FOLDER / "lock").write_text("P")
        first = (FOLDER / "part-1").read_bytes()
        self.assert_finishes()

        # What is left of a job that has ended stands only for that very job.
        for options, redone in [(["-c", "rawvideo"], False), (["-c", "ffv1"], True)]:
            FOLDER.mkdir()
            (FOLDER / "lock").write_text("D")
            (FOLDER / "part-1").write_bytes(first)
            (FOLDER / "part-5").touch()
            result = self.denoise(*RESUME, "-y", *options, "in.y4m", "out.mkv", last_line=True)
            self.assertEqual(b"360 frames at" in result.stderr, redone)
            self.assertFalse(FOLDER.exists())

    def test_a_file_that_appears_meanwhile_is_spared(self) -> None:
        make_long("in.y4m", frames=1000)
        with start(*RESUME, "in.y4m", "out.mkv") as run:
            while run.poll() is None and not (FOLDER / "part-1").exists():
                time.sleep(0.001)
            try:
                with open("out.mkv", "x") as other:
                    other.write("somebody else's")
            except FileExistsError:
                self.skipTest("the job had ended already")
            self.assertIn(b"the file exists", run.communicate(timeout=TIMEOUT)[1])
        self.assert_refused(1, "out.mkv: the file exists", *RESUME, "in.y4m", "out.mkv")
        self.assertEqual(Path("out.mkv").read_text(), "somebody else's")

    def test_one_run_at_a_time(self) -> None:
        self.stop_in_the_fourth_part()
        with open(FOLDER / "lock", "w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            result = self.denoise(*RESUME, "in.y4m", "out.mkv", status=1)
        self.assert_one_line(result, "out.mkv: another run is working")

        runs = [start(*RESUME, "-c", "rawvideo", "in.y4m", "out.mkv") for _ in range(3)]
        errors = [run.communicate(timeout=TIMEOUT)[1] for run in runs]
        self.assertEqual(sorted(run.returncode for run in runs), [0, 1, 1], errors)
        self.denoise(*RESUME[1:], "in.y4m", "whole.mkv")
        self.assertTrue(pixels("out.mkv") == pixels("whole.mkv"))

    def test_other_outputs_and_a_batch(self) -> None:
        make_noisy("in.y4m", "32x24", 40)
        self.denoise(*RESUME, "-O", "batch", "in.y4m")
        self.assertEqual(os.listdir("batch"), ["in.y4m"])
        self.assertTrue(Path("batch/in.y4m").read_bytes()
                        == self.denoise(*RESUME[1:], "in.y4m", "-").stdout)
        self.denoise(*RESUME, "in.y4m", "batch/%d.png")
        self.assertEqual(len(os.listdir("batch")), 41)

    def test_a_job_that_cannot_start_leaves_nothing(self) -> None:
        Path("in.mkv").write_text("no video")
        self.assert_refused(1, "in.mkv: not a readable", *RESUME, "in.mkv", "out.mkv")
        self.assertEqual(os.listdir(), ["in.mkv"])


if __name__ == "__main__":
    main()
