"""The device options, as far as they need no GPU driver."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAM, TestCase, main, make_noisy


class Devices(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m")

    def test_wrong_usage(self) -> None:
        for arguments, cause in [("-d -1 in.y4m out.y4m", "--device: '-1' is not all, or up to"),
                                 ("-d 0.5 in.y4m out.y4m", "--device: '0.5' is not all"),
                                 ("-d 0,0 in.y4m out.y4m", "--device: '0,0' is not all"),
                                 ("-d 0, in.y4m out.y4m", "--device: '0,' is not all"),
                                 ("--list-devices -y", "give only one of"),
                                 ("-b cuda,,cpu in.y4m out.y4m", "--backend: 'cuda,,cpu'"),
                                 ("--self-test in.y4m", "in.y4m: .* take no file"),
                                 ("--self-test --benchmark", "give only one of"),
                                 ("--explain --benchmark", "give only one of --benchmark and")]:
            with self.subTest(arguments):
                self.assert_refused(2, cause, *arguments.split())

    def test_bad_variables(self) -> None:
        for name in ["AVDENOISE_DEVICE", "AVDENOISE_PROBE_TIMEOUT"]:
            self.assert_refused(2, f"{name}: 'x'", "in.y4m", "out.y4m",
                                env={**os.environ, name: "x"})
        self.denoise("-d", "3", "in.y4m", "out.y4m", env={**os.environ, "AVDENOISE_DEVICE": "x"})

    def test_list_devices(self) -> None:
        self.assertRegex(self.denoise("--list-devices", "-j", "3").stdout,
                         rb"\Acpu +0  ready +.*, 3 threads\n\Z")

    def test_self_test(self) -> None:
        self.assertRegex(self.denoise("--self-test").stdout, rb"\Acpu +0  passed .*reference\n\Z")

    def test_results_that_cannot_be_written(self) -> None:
        with open("/dev/full", "wb") as full:
            self.assert_refused(1, "standard output: cannot write", "--list-devices", stdout=full)

    def test_explain_goes_on_with_the_job(self) -> None:
        options = ["--chroma-strength", "0", "in.y4m", "-"]
        result = self.denoise("-q", "--explain", *options)
        self.assertEqual(result.stdout, self.denoise(*options).stdout)
        shown = result.stderr.decode()
        for expected in ["device cpu 0: ", "plane[1]: 48x32, 8 bits, left alone\n",
                         "pass backdrop.0: cells[0] -> backdrop[0]\n"]:
            self.assertIn(f"avdenoise: {expected}", shown)
        self.assertNotIn("tubes.1", shown)

    def test_benchmark(self) -> None:
        shown = self.denoise("--benchmark").stdout.decode()
        self.assertRegex(shown, r"\Acpu: .*\n(  [a-z]+\.\d +[\d.]+ ms\n)+"
                                r"[\d.]+ ms of work for a frame, of which [\d.]+% is on the .*\n"
                                r"Simulated, 8 threads would be [\d.]+ times .* 64 [\d.]+\n"
                                r"[\d.]+ frames per second at \d+x\d+, copies included\n\Z")
        self.assertIn("tubes.2", shown)

    def test_no_gpu_library_is_linked(self) -> None:
        """FFmpeg's own dependencies are its packager's affair, so this reads the direct ones."""
        if not shutil.which("readelf"):
            self.skipTest("readelf is not installed")
        for program, unwanted in [(Path(PROGRAM), "cuda|nv|hip|hsa|vulkan"),
                                  (Path(PROGRAM).parent / "gpu-check/gpu-diagnose",
                                   "cuda|nv|hip|hsa|vulkan|libav|libsw|check")]:
            dynamic = subprocess.check_output(["readelf", "-d", program], text=True)
            needed = " ".join(re.findall(r"NEEDED.*\[(.*)\]", dynamic))
            self.assertIn("libc.", needed)
            self.assertNotRegex(needed, unwanted)


if __name__ == "__main__":
    main()
