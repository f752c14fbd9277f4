"""Peak memory depends on the frame size and not on the length."""

import os
import re
from pathlib import Path

from harness import PROGRAM, TestCase, main, make_noisy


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

    def test_y4m_ten_times_as_long(self) -> None:
        make_noisy("short.y4m", "256x144", 60)
        make_noisy("long.y4m", "256x144", 600)
        self.assertLess(self.peak_kib("long.y4m", "out.y4m"),
                        1.05 * self.peak_kib("short.y4m", "out.y4m"))

    def test_matroska_with_audio_ten_times_as_long(self) -> None:
        for name, seconds in [("short.mkv", 6), ("long.mkv", 60)]:
            make_noisy(name, "64x48", 25 * seconds, f"-f lavfi -i sine=r=48000:d={seconds} "
                       "-c:v ffv1 -c:a pcm_s16le -ac 2")
        self.assertLess(self.peak_kib("long.mkv", "out.mkv"),
                        1.05 * self.peak_kib("short.mkv", "out.mkv"))

    def test_1080p_fits_in_500_mb(self) -> None:
        make_noisy("in.y4m", "1920x1080", 36)
        self.assertLess(1024 * self.peak_kib("in.y4m", "out.y4m"), 500e6)


if __name__ == "__main__":
    main()
