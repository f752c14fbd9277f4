"""Drivers that work and drivers that do not, played by the stand-ins in the build folder."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness import PROGRAM, TIMEOUT, Result, TestCase, main, make_noisy

BUILD = Path(PROGRAM).parent
GPU_CHECK = Path(__file__).resolve().parents[2] / "gpu-check"
STAND_INS = {"cuda": "tests/standin/cuda", "rocm": "tests/standin/rocm",
             "vulkan": "tests/vulkan/shim"}
LIBRARIES = ["libcuda.so.1", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
             "libamdhip64.so", "libvulkan.so.1"]
NO_GPUS = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1", "ROCR_VISIBLE_DEVICES": "-1",
           "VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent"}
LAVAPIPE = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))
MESA_CACHE = tempfile.TemporaryDirectory(prefix="avdenoise-mesa-")  # saves seconds in each test


def with_libraries(folder: Path, **variables: str) -> dict[str, str]:
    path = [str(folder), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    return {**os.environ, **NO_GPUS, "LD_LIBRARY_PATH": ":".join(path), **variables}


class DriverTest(TestCase):
    backend = ""

    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m", "32x24", 5)

    def driver(self, variant: str = "", **variables: str) -> dict[str, str]:
        folder = BUILD / (STAND_INS[self.backend] + variant)
        if f"#define HAVE_{self.backend.upper()} 1" not in (BUILD / "config.h").read_text():
            self.skipTest(f"{self.backend} is not in this build")
        self.assertTrue(any(folder.glob("lib*.so*")), f"{folder} is empty; run make check")
        if self.backend == "vulkan" and not LAVAPIPE:
            self.skipTest("lavapipe is not installed")
        return with_libraries(folder, VK_ICD_FILENAMES=LAVAPIPE, VK_DRIVER_FILES=LAVAPIPE,
                              NODEVICE_SELECT="1", MESA_SHADER_CACHE_DIR=MESA_CACHE.name,
                              **variables)

    def run_on(self, backends: str, env: dict[str, str], *options: str) -> Result:
        return self.denoise("-b", backends, *options, "in.y4m", "-", env=env)

    def assert_falls_back(self, cause: str, env: dict[str, str], *options: str) -> None:
        """Into a file, since a child that ran the program's signal handler would remove it."""
        result = self.denoise("-b", f"{self.backend},cpu", *options, "in.y4m", "out.y4m", env=env)
        self.assert_one_line(result, f"{self.backend} skipped: {cause}")
        self.assertEqual(Path("out.y4m").read_bytes(), self.denoise("in.y4m", "-").stdout)
        self.assertEqual(sorted(path.name for path in Path().iterdir() if path.is_file()),
                         ["in.y4m", "out.y4m"])


def unloadable_drivers() -> dict[str, str]:
    Path("empty").mkdir()
    for name in LIBRARIES:
        Path("empty", name).touch()
    return with_libraries(Path("empty").resolve())


class EveryDriver(DriverTest):
    def test_missing_or_without_a_gpu(self) -> None:
        self.assert_falls_back(".+", {**os.environ, **NO_GPUS})

    def test_unloadable(self) -> None:
        self.driver()
        self.assert_falls_back(".*/empty/lib", unloadable_drivers())

    def test_lacking_a_symbol(self) -> None:
        self.assert_falls_back(".* lacks ", self.driver("-incomplete"))

    def test_no_device(self) -> None:
        self.assert_falls_back(".+", self.driver(AVD_STANDIN_FAULT="no-device"))

    def test_crash(self) -> None:
        self.assert_falls_back(r".*crashed \(Segm", self.driver(AVD_STANDIN_FAULT="crash"))

    def test_abort(self) -> None:
        self.assert_falls_back(r".*crashed \(Abort", self.driver(AVD_STANDIN_FAULT="abort"))

    def test_exit(self) -> None:
        self.assert_falls_back(".*ended its process", self.driver(AVD_STANDIN_FAULT="exit"))

    def test_hang(self) -> None:
        self.assert_falls_back(".*no answer in 0.3 s", self.driver(AVD_STANDIN_FAULT="hang",
                                                                   AVDENOISE_PROBE_TIMEOUT="0.3"))

    def test_wrong_answer(self) -> None:
        env = self.driver(AVD_STANDIN_FAULT="wrong")
        self.assert_falls_back(".*wrong answer", env)
        result = self.denoise("-b", f"{self.backend},cpu", "--self-test", status=1, env=env)
        self.assertRegex(result.stdout, rb"\A\w+ +0  failed .*wrong answer.*\ncpu +0  passed")

    def test_printing_leaves_the_pipe_alone(self) -> None:
        quiet = self.run_on(self.backend, self.driver())
        self.assertEqual(quiet.stderr, b"")
        loud = self.run_on(self.backend, self.driver(AVD_STANDIN_FAULT="print"))
        self.assertNotEqual(loud.stderr, b"")
        self.assertEqual(loud.stdout, quiet.stdout)

    def test_no_other_back_end_is_an_error(self) -> None:
        result = self.denoise("-b", self.backend, "in.y4m", "out.y4m", status=1,
                              env=unloadable_drivers())
        self.assertRegex(result.stderr.decode(), rf"\Aavdenoise: {self.backend} skipped: .+\n"
                                                 r"avdenoise: .*no back end could be started.*\n\Z")
        self.assertEqual(sorted(os.listdir()), ["empty", "in.y4m"])


class HardwareDriver(EveryDriver):
    def test_self_test(self) -> None:
        result = self.denoise("-b", self.backend, "--self-test", env=self.driver())
        self.assertRegex(result.stdout.decode(), rf"\A{self.backend} +0  passed .*reference\n\Z")

    def test_auto_takes_it(self) -> None:
        shown = self.run_on("auto", self.driver(), "--explain").stderr.decode()
        self.assertIn(f"device {self.backend} 0: ", shown)

    def test_choosing_a_device(self) -> None:
        env = self.driver(AVD_STANDIN_DEVICES="2", AVDENOISE_DEVICE="1")
        self.assertIn(f"device {self.backend} 1: ",
                      self.run_on(self.backend, env, "--explain").stderr.decode())
        self.assert_falls_back("there is no device 2", env, "-d", "2")

    def test_two_devices_give_the_bytes_of_one(self) -> None:
        make_noisy("in.y4m", "16x16", 60, "-y")
        env = self.driver(AVD_STANDIN_DEVICES="2")
        for devices, options in [("0,1", ""), ("all", "-a nlmeans --start 0.2 --frames 30"),
                                 ("1,0", "--field-order tff --depth 10")]:
            with self.subTest(options):
                job = ["-p", "veryfast", *options.split()]
                two = self.run_on(self.backend, env, "-v", "-d", devices, *job)
                self.assertTrue(two.stdout == self.run_on(self.backend, env, *job).stdout)
                shares = re.findall(rb"GPU (\d) of 2 has denoised [1-9]", two.stderr)
                self.assertEqual(set(shares), {b"1", b"2"})

    def test_a_batch_of_short_files_takes_turns(self) -> None:
        make_noisy("next.y4m", "32x24", 1)
        result = self.denoise("-b", self.backend, "-d", "0,7,1", "--explain", "-O", "out", "in.y4m",
                              "next.y4m", env=self.driver(AVD_STANDIN_DEVICES="2"))
        self.assertRegex(result.stderr, rb"(?s)device 7 skipped.*device \w+ 0: .*device \w+ 1: ")

    def test_listing_devices(self) -> None:
        env = self.driver(AVD_STANDIN_DEVICES="2")
        for options, numbers in [("", ["0", "1"]), ("-d 1", ["1"]), ("-d 1,0", ["1", "0"])]:
            shown = self.denoise("-b", self.backend, "--list-devices", *options.split(),
                                 env=env).stdout
            self.assertEqual(re.findall(r"^\w+ +(\d)  ready .* MiB$", shown.decode(), re.M),
                             numbers)

    def test_too_little_memory(self) -> None:
        make_noisy("in.y4m", "1280x720", 1, "-y")
        env = self.driver(AVD_STANDIN_MEMORY=str(16 << 20))
        self.assert_refused(1, "in.y4m: cannot denoise: the device is out of memory",
                            "-b", self.backend, "in.y4m", "out.y4m", env=env)
        self.assert_falls_back("the device is out of memory.*; using the CPU", env)

    def test_losing_the_device(self) -> None:
        """The probe's job ends before this many launches, and the real one does not."""
        make_noisy("in.y4m", "16x16", 100, "-y")
        result = self.run_on(f"{self.backend},cpu", self.driver(AVD_STANDIN_LOSE_AFTER="800"))
        self.assert_one_line(result, f"{self.backend} lost: cannot .*; going on with cpu")
        self.assertTrue(result.stdout == self.denoise("in.y4m", "-").stdout)
        self.assert_refused(1, "in.y4m: cannot denoise: the device failed: .+",
                            "-b", self.backend, "-d", "all", "in.y4m", "out.y4m",
                            env=self.driver(AVD_STANDIN_LOSE_AFTER="800", AVD_STANDIN_DEVICES="2"))


class Cuda(HardwareDriver):
    backend = "cuda"


class Rocm(HardwareDriver):
    backend = "rocm"


class Vulkan(EveryDriver):
    backend = "vulkan"

    def test_auto_passes_over_software(self) -> None:
        result = self.run_on("auto", self.driver())
        self.assertRegex(result.stderr, rb"avdenoise: vulkan skipped: .* is a software device\n\Z")
        self.assertEqual(result.stdout, self.denoise("in.y4m", "-").stdout)

    def test_the_cache_folder(self) -> None:
        home = Path().resolve()
        for variables, folder in [({"AVDENOISE_CACHE": "off", "XDG_CACHE_HOME": f"{home}/a"}, "a"),
                                  ({"XDG_CACHE_HOME": f"{home}/b"}, "b"),
                                  ({"XDG_CACHE_HOME": "", "HOME": f"{home}/c"}, "c/.cache")]:
            Path(folder).mkdir(parents=True)
            self.run_on("vulkan", self.driver("", **variables))
            self.assertEqual(any(Path(folder).glob("avdenoise/*")), folder != "a", folder)

    def test_gpu_check_takes_software_only_in_rehearsal(self) -> None:
        for options, status, last in [("vulkan", 1, "0 passed, 2 failed"),
                                      ("--rehearse vulkan", 0, "6 passed, 0 failed")]:
            result = subprocess.run(
                [GPU_CHECK, "--kit", BUILD / "gpu-check", "--size", "24x16", *options.split()],
                env=self.driver(), capture_output=True, text=True, timeout=TIMEOUT)
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
            self.assertIn(last, result.stdout.splitlines()[-1])
            self.assertEqual(Path("gpu-report.txt").read_text(), result.stdout)


class HardwareCodecs(DriverTest):
    """libav gets the stand-in for libcuda, which lacks most of what it needs."""
    backend = "cuda"

    def troubles(self) -> list[tuple[dict[str, str], str]]:
        return [(unloadable_drivers(), ""),
                (self.driver(AVD_STANDIN_DEVICES="999"), "the driver crashed")]

    def test_decoding_falls_back_with_one_line(self) -> None:
        self.need_encoder("h264_nvenc")
        make_noisy("in.mkv")
        expected = self.denoise("in.mkv", "-").stdout
        for env, cause in self.troubles():
            result = self.denoise("--hwaccel", "cuda", "in.mkv", "-", env=env)
            self.assert_one_line(result, rf"decoding in software \(cuda: {cause}")
            self.assertTrue(result.stdout == expected)

    def test_an_encoder_that_cannot_work_names_one_that_does(self) -> None:
        self.need_encoder("hevc_nvenc")
        for env, cause in self.troubles():
            self.assert_refused(1, rf"hevc_nvenc cannot be used on this machine \({cause}.*"
                                "; --codec hevc needs", "-c", "hevc_nvenc", "in.y4m", "out.mkv",
                                env=env)
        self.denoise("--codec", "hevc", "in.y4m", "out.mkv")

    def test_a_device_without_the_codec_leaves_it_to_software(self) -> None:
        self.backend = "vulkan"
        env = {**self.driver(), "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}
        make_noisy("in.mkv")
        result = self.denoise("--hwaccel", "vulkan", "in.mkv", "-", env=env)
        self.assert_one_line(result, ".*decoding in software")
        self.assertTrue(result.stdout == self.denoise("in.mkv", "-").stdout)


class NoDriver(DriverTest):
    def test_auto_has_a_line_for_each_back_end_that_is_built(self) -> None:
        env = unloadable_drivers()
        listed = self.denoise("-b", "auto", "--list-devices", env=env).stdout.decode()
        causes = re.findall(r"^(\w+) +-  unavailable  (.*)$", listed, re.M)
        self.assertEqual([name for name, _ in causes], list(STAND_INS))
        self.assertEqual(self.run_on("auto", env).stderr.decode().splitlines(),
                         [f"avdenoise: {name} skipped: {cause}" for name, cause in causes
                          if "left out" not in cause])
        self.assertEqual(self.run_on("auto", env, "-q").stderr, b"")

    def test_a_self_test_of_nothing_fails(self) -> None:
        result = self.denoise("-b", "cuda", "--self-test", status=1, env=unloadable_drivers())
        self.assert_one_line(result, "there is no device to test")

    def test_gpu_check_fails(self) -> None:
        result = subprocess.run([GPU_CHECK, "--kit", BUILD / "gpu-check"], env=unloadable_drivers(),
                                capture_output=True, text=True, timeout=TIMEOUT)
        self.assertEqual(result.returncode, 1)
        self.assertIn("FAILED: no GPU was found", result.stdout)


del EveryDriver, HardwareDriver  # they run only as parts of the classes above

if __name__ == "__main__":
    with MESA_CACHE:
        main()
