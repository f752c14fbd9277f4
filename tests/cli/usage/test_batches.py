"""Many inputs into one folder, and progress as JSON."""

import json
import os
import re
from pathlib import Path
from typing import Any

from harness import Result, TestCase, main, make_noisy


class Inputs(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("a.y4m", frames=5)
        self.source = Path("a.y4m").read_bytes()
        Path("b.y4m").write_bytes(self.source)
        Path("cut.y4m").write_bytes(self.source[:-100])
        Path("bad.y4m").write_text("<html>404</html>")


class Batches(Inputs):
    def test_each_file_equals_a_run_of_its_own(self) -> None:
        result = self.denoise("-v", "-O", "new/out", "a.y4m", "./b.y4m")
        self.assertEqual(result.stderr.count(b"denoising on cpu"), 1)
        self.assertTrue(result.stderr.endswith(b": 2 done, 0 skipped, 0 damaged, 0 failed\n"))
        alone = self.denoise("a.y4m", "-").stdout
        self.assertTrue({path.name: path.read_bytes() for path in Path("new/out").iterdir()} ==
                        {"a.y4m": alone, "b.y4m": alone})

    def test_it_goes_on_and_ends_with_the_worst_status(self) -> None:
        for names, status, summary in [("cut a", 3, "1 done, 0 skipped, 1 damaged, 0 failed"),
                                       ("bad cut a", 1, "1 done, 0 skipped, 1 damaged, 1 failed"),
                                       ("cut gone a", 1, "1 done, 0 skipped, 1 damaged, 1 failed")]:
            with self.subTest(names):
                inputs = [f"{name}.y4m" for name in names.split()]
                result = self.denoise("-q", "-O", names, *inputs, status=status)
                self.assertEqual(result.stderr.decode().splitlines()[-1], f"avdenoise: {summary}")
                self.assertEqual(sorted(os.listdir(names)), ["a.y4m", "cut.y4m"])

    def test_two_inputs_with_one_output_name(self) -> None:
        Path("a.yuv").write_bytes(self.source)
        self.assert_refused(2, "out/a.y4m: both", "-O", "out", "b.y4m", "a.y4m", "./a.y4m")
        self.assert_refused(2, "out/a.nut: both", "-f", "nut", "-O", "out", "a.y4m", "a.yuv")
        self.assertFalse(Path("out").exists())

    def test_no_output_may_be_any_input(self) -> None:
        Path("out").mkdir()
        os.link("a.y4m", "out/b.y4m")
        self.assert_refused(1, "out/b.y4m: this is an input", "-y", "-O", "out", "a.y4m", "b.y4m")
        self.assert_refused(1, "./a.y4m: this is an input", "-y", "-O", ".", "a.y4m")

    def test_existing_outputs(self) -> None:
        Path("out").mkdir()
        Path("out/a.y4m").write_text("old")
        result = self.denoise("--skip-existing", "-O", "out", "a.y4m", "b.y4m")
        self.assertIn(b"1 done, 1 skipped", result.stderr)
        self.assertIn(b"2 failed", self.denoise("-O", "out", "a.y4m", "b.y4m", status=1).stderr)
        self.assertEqual(Path("out/a.y4m").read_text(), "old")
        self.assertEqual(self.denoise("-qy", "-O", "out", "a.y4m").stderr, b"")
        self.assertEqual(os.path.getsize("out/a.y4m"), len(self.source))

    def test_the_extension_follows_the_format(self) -> None:
        for name, expected in [("matroska", "a.mkv"), ("mkv", "a.mkv"), ("yuv4mpegpipe", "a.y4m")]:
            self.denoise("-f", name, "-O", name, "a.y4m")
            self.assertEqual(os.listdir(name), [expected])

    def test_video_to_images_and_back(self) -> None:
        self.denoise("-f", "png", "-O", "images", "a.y4m")
        self.assertEqual(sorted(os.listdir("images")), [f"a.000{n}.png" for n in range(1, 6)])
        self.denoise("-f", "nut", "-O", "video", "images/a.%04d.png")
        self.assertEqual(os.listdir("video"), ["a.nut"])

    def test_wrong_usage(self) -> None:
        for arguments, cause in [("-O out", "INPUT is missing"),
                                 ("-O out -", "--output-dir: standard input"),
                                 ("-f wax -O out a.y4m", "--format: 'wax'"),
                                 ("-y --skip-existing -O out a.y4m", "give only one")]:
            self.assert_refused(2, cause, *arguments.split())
        self.assert_refused(1, "b.y4m: Not a directory", "-O", "b.y4m", "a.y4m")


def events(result: Result) -> list[Any]:
    """Fails on any line that is not JSON in UTF-8."""
    return [json.loads(line) for line in result.stderr.decode().splitlines()]


class Json(Inputs):
    def test_the_events_of_a_batch(self) -> None:
        def sizes(folder: str) -> int:
            return sum(Path(folder, name).stat().st_size for name in ["a.y4m", "cut.y4m"])

        shown = events(self.denoise("--progress", "json", "-O", "out", "a.y4m", "bad.y4m",
                                    "cut.y4m", status=1))
        self.assertRegex("".join(event["event"][:2] for event in shown),
                         r"\Ast(pr)+en" r"stmeen" r"st(pr)+me(pr)?en" r"su\Z")
        self.assertEqual([(event["input"], event["output"], event["result"], event["frames"])
                          for event in shown if event["event"] == "end"],
                         [("a.y4m", "out/a.y4m", "done", 5),
                          ("bad.y4m", "out/bad.y4m", "failed", 0),
                          ("cut.y4m", "out/cut.y4m", "damaged", 4)])
        self.assertEqual(shown[-1],
                         {"event": "summary", "done": 1, "skipped": 0, "damaged": 1, "failed": 1,
                          "passed_over": 0, "bytes_in": sizes("."), "bytes_out": sizes("out")})

    def test_the_final_count_comes_without_a_total(self) -> None:
        shown = events(self.denoise("-q", "--progress", "json", "-", "-", input=self.source))
        self.assertEqual(shown[-2], {"event": "progress", "input": "-", "output": "-",
                                     "frames": 5, "total": None})

    def test_any_name_gives_valid_json(self) -> None:
        name = 'é"\\\n\x1b\x7f\x85\u2028🎞'
        result = self.denoise("--progress=json", name + os.fsdecode(b"\xff\xed\xa0\x80\xc3"), "-",
                              status=1)
        self.assertFalse(re.search("[\x1b\x7f\x85\u2028]", result.stderr.decode()))
        self.assertEqual(events(result)[1], {"event": "message", "level": "error",
                                             "file": name + 5 * "\ufffd",
                                             "text": "No such file or directory"})

    def test_wrong_usage_is_json_too(self) -> None:
        [event] = events(self.denoise("-s", "x", "--progress", "json", "a.y4m", "-", status=2))
        self.assertEqual((event["level"], event["file"]), ("error", None))

    def test_a_talkative_encoder_adds_no_line(self) -> None:
        self.need_encoder("libx265")
        shown = events(self.denoise("-v", "--explain", "--progress", "json", "-c", "libx265", "-x",
                                    "x265-params=log-level=info", "a.y4m", "out.mkv"))
        self.assertEqual(shown[-1]["result"], "done")
        self.assertNotIn("error", [event.get("level") for event in shown])


if __name__ == "__main__":
    main()
