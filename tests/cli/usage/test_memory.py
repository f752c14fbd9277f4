"""Peak memory depends on the frame size and not on the length."""

import os
import re
from pathlib import Path

from harness import PROGRAM, TestCase, ffmpeg, main, make_noisy, probe


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


class Memory(TestCase):
    def setUp(self) -> None:
        super().setUp()
        if re.search(rb"__[atm]san_init", Path(PROGRAM).read_bytes()):
            self.skipTest("a sanitizer's own memory hides the program's")

    def peak_kib(self, source: str, result: str) -> int:
        pid = os.posix_spawn(PROGRAM, [PROGRAM, "-qy", "-j", "2", source, result], os.environ)
        _, status, usage = os.wait4(pid, 0)
        self.assertEqual(status, 0)
        return int(usage.ru_maxrss)

    def assert_no_growth(self, extension: str, allowed_kib: float = 0) -> None:
        """How full the queues get depends on the scheduler, which can add a few percent to one run.
        A leak shows in every run, so the long video's lowest peak of three counts."""
        short = long = 0
        for _ in range(3):
            short = max(short, self.peak_kib("short" + extension, "out" + extension))
            peak = self.peak_kib("long" + extension, "out" + extension)
            long = min(long or peak, peak)
            if long - allowed_kib < 1.05 * short:
                return
        self.fail(f"the peak grows from {short} to {long} KiB")

    def test_y4m_ten_times_as_long(self) -> None:
        make_noisy("short.y4m", "256x144", 60)
        make_noisy("long.y4m", "256x144", 600)
        self.assert_no_growth(".y4m")

    def test_matroska_with_audio_ten_times_as_long(self) -> None:
        for name, seconds in [("short.mkv", 6), ("long.mkv", 60)]:
            make_noisy(name, "64x48", 25 * seconds, f"-f lavfi -i sine=r=48000:d={seconds} "
                       "-c:v ffv1 -c:a pcm_s16le -ac 2")
        self.assert_no_growth(".mkv")

    def test_many_frames_with_sparse_subtitles(self) -> None:
        frames = 100_000 if os.environ.get("AVD_TEST_FULL") == "1" else 10_000
        make_noisy("second.mkv", "16x16", 25, "-c:v ffv1")
        for name, seconds in [("short.mkv", frames // 250), ("long.mkv", frames // 25)]:
            Path("text.srt").write_text("".join(
                f"{number}\n{clock(start)},500 --> {clock(start)},900\nHello\n\n"
                for number, start in enumerate([0, seconds // 2, seconds - 1], 1)))
            ffmpeg(f"-stream_loop {seconds - 1} -i second.mkv -i text.srt -c copy "
                   f"-max_interleave_delta 0 {name}")
        # A Matroska index takes some tens of bytes for each key frame, in reader and writer.
        self.assert_no_growth(".mkv", 0.1 * frames)

        packets = probe("out.mkv", "-show_entries packet=stream_index,pts_time")["packets"]
        cues = [i for i, packet in enumerate(packets) if packet["stream_index"] == 1]
        self.assertEqual((len(packets), len(cues)), (frames + 3, 3))
        for i in cues:
            self.assertAlmostEqual(float(packets[i]["pts_time"]),
                                   float(packets[i - 1]["pts_time"]), delta=0.5)

    def test_audio_that_long_outlasts_the_video(self) -> None:
        for name, seconds in [("short.mkv", 30), ("long.mkv", 90)]:  # 3 MB a second
            make_noisy(name, options=f"-f lavfi -i anullsrc=r=192000:d={seconds} "
                       "-c:v ffv1 -c:a pcm_f64le")
        self.assert_no_growth(".mkv")

    def test_1080p_fits_in_250_mib(self) -> None:
        make_noisy("in.y4m", "1920x1080", 36)
        self.assertLess(self.peak_kib("in.y4m", "out.y4m"), 250 << 10)


if __name__ == "__main__":
    main()
