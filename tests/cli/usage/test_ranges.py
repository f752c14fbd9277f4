"""--start, --duration and --frames."""

import os
import itertools
import random
from pathlib import Path
from typing import Optional

from harness import (LONG_FILES, TestCase, ffmpeg, frame_times, main, make_long, make_noisy,
                     pixels, probe)

FAST = ["-p", "veryfast", "-j", "1"]
SOUND = "-f lavfi -i anoisesrc=sample_rate=48000:duration=14.4:seed=1"
CUES = "1\n00:00:01,000 --> 00:00:11,000\nlong\n\n2\n00:00:11,500 --> 00:00:13,000\nlate\n\n" \
       "3\n00:00:13,500 --> 00:00:14,000\nafter\n"
CHAPTERS = ";FFMETADATA1\n" + "".join(
    f"[CHAPTER]\nTIMEBASE=1/1\nSTART={start}\nEND={end}\ntitle={start}\n"
    for start, end in [(0, 5), (5, 11), (11, 13), (13, 14)])


def frames_of(y4m: bytes) -> list[bytes]:
    """Without the repeats that hold a gap."""
    return [frame for frame, _ in itertools.groupby(y4m.split(b"FRAME\n")[1:])]


class Ranges(TestCase):
    def frames(self, name: str, *options: str) -> list[bytes]:
        return frames_of(self.denoise(*FAST, *options, name, "-").stdout)

    def check_ranges(self, name: str, seeks: Optional[bool], times: list[float]) -> None:
        whole = self.frames(name)
        first = random.Random(name).randrange(310, 335)
        result = self.denoise(*FAST, "-v", "--start", f"{times[first] - times[0]:.3f}", "--frames",
                              "25", name, "-")
        self.assertTrue(frames_of(result.stdout) == whole[first:first + 25])
        if seeks is not None:
            self.assertEqual(b"decoding from frame" in result.stderr, seeks)
            self.assertNotIn(b"not exact", result.stderr)

    def test_a_range_equals_the_whole_run(self) -> None:
        for name, encoder, options, filters, seeks in LONG_FILES:
            with self.subTest(name):
                self.need_encoder(encoder)
                make_long(name, f"-c:v {encoder} {options}", filters)
                steady = [frame / 25 for frame in range(360)]
                self.check_ranges(name, seeks, frame_times(name) if "variable" in name else steady)

    def test_an_edit_list_and_a_start_in_mid_group(self) -> None:
        self.need_encoder("libx264")
        for name in ["whole.mp4", "whole.ts"]:
            make_long(name, "-c:v libx264 -g 30 -x264-params open-gop=1:b-adapt=0:scenecut=0",
                      frames=420)
        ffmpeg("-ss 1.5 -i whole.mp4 -c copy edited.mp4")
        Path("joined.ts").write_bytes(Path("whole.ts").read_bytes()[188 * 40:])
        for name in ["edited.mp4", "joined.ts"]:
            with self.subTest(name):
                self.check_ranges(name, True, [frame / 25 for frame in range(360)])

    def test_fields_that_come_and_go(self) -> None:
        for name, fields in [("a", "prog"), ("b", "tff"), ("c", "prog")]:
            flags = "-flags +ildct" if fields == "tff" else ""
            make_long(f"{name}.m2v", f"-q:v 2 {flags}", f",setfield={fields}",
                      110 if name < "c" else 200)
        Path("in.m2v").write_bytes(b"".join(Path(f"{n}.m2v").read_bytes() for n in "abc"))
        ffmpeg("-fflags +genpts -i in.m2v -c copy in.ts")
        whole = self.denoise(*FAST, "-v", "in.ts", "-")
        self.assertRegex(whole.stderr, b"(?s)by field from frame 110.*by frame from frame 280")
        for first in [105, 275, 400]:
            found = self.frames("in.ts", "--start", str(first / 25), "--frames", "10")
            self.assertTrue(found == frames_of(whole.stdout)[first:first + 10], first)

    def test_combing_without_flags_is_found_and_told_once(self) -> None:
        source = ("nullsrc=size=192x96:rate=48,format=gray,"
                  "geq='128+50*sin((X+2.5*N)/4+2*sin(Y/7))+30*sin((X+2.5*N)/13)+12*random(0)'")
        for weave, word in [("interlace=lowpass=0", b"interlaced"), ("telecine", b"telecined"),
                            ("null", None)]:
            ffmpeg(f"-y -f lavfi -i {source},{weave},setfield=prog -frames:v 30 in.y4m")
            result = self.denoise(*FAST, "in.y4m", "-")
            told = [line for line in result.stderr.splitlines() if b"not flagged" in line]
            self.assertEqual([bool(word and word in line) for line in told], [True] if word else [])
            whole = self.denoise(*FAST, "--field-order=progressive", "in.y4m", "-")
            self.assertEqual(whole.stdout == result.stdout, not word)

    def test_limits_pipes_and_ends(self) -> None:
        make_noisy("in.y4m", frames=40)
        whole = self.frames("in.y4m")
        for options, expected in [("--frames 3", whole[:3]), ("--duration 0.2", whole[:5]),
                                  ("--start 0:01.2", whole[30:]), ("--frames 99", whole),
                                  ("--start 0.01 --duration 0.4 --frames 20", whole[1:11]),
                                  ("--start 0:0:1.56", whole[39:])]:
            self.assertTrue(self.frames("in.y4m", *options.split()) == expected, options)
        piped = self.denoise(*FAST, "--start=1", "-", "-", input=Path("in.y4m").read_bytes())
        self.assertTrue(frames_of(piped.stdout) == whole[25:])
        self.assert_refused(1, "in.y4m: no frame starts within the range; the last is at 1.560",
                            "--start", "1:30", "in.y4m", "out.mkv")
        self.assert_refused(1, "in.y4m: no frame starts within the range; try",
                            "--start", "0.01", "--duration", "0.01", "in.y4m", "out.mkv")

    def test_images_keep_their_numbers(self) -> None:
        make_long("in%03d.pgm", "-start_number 100")
        self.denoise(*FAST, "--start", "12", "--frames", "2", "in%03d.pgm", "out%03d.pgm")
        self.assertEqual(sorted(name for name in os.listdir() if "out" in name),
                         ["out400.pgm", "out401.pgm"])
        self.assertEqual(pixels("out401.pgm"), self.frames("in%03d.pgm")[301])

    def test_other_streams_are_cut_to_match(self) -> None:
        make_long("video.y4m")
        Path("cues.srt").write_text(CUES)
        Path("chapters.txt").write_text(CHAPTERS)
        sound = ffmpeg(f"{SOUND} -f s16le -")
        for name, text in [("in.mov", "mov_text"), ("in.mkv", "srt")]:
            ffmpeg(f"-i video.y4m {SOUND} -i cues.srt -i chapters.txt -map_chapters 3 -c:v mjpeg "
                   f"-c:a pcm_s16le -c:s {text} -timecode 01:00:00:00 {name}")
            for limit in ["--duration=2", "--frames=50"]:
                with self.subTest(name=name, limit=limit):
                    self.denoise(*FAST, "-y", "--start=10", limit, name, "out.mkv")
                    self.check_cut(sound[2 * 480000:2 * 576000], 0 if name == "in.mov" else 96)

    def check_cut(self, sound: bytes, slack: int) -> None:
        times = frame_times("out.mkv")
        self.assertEqual((len(times), times[0]), (50, 0))
        found = ffmpeg("-i out.mkv -f s16le -")
        self.assertLessEqual(abs(len(found) - len(sound)), 2 * slack)
        self.assertLessEqual(abs(found.index(sound[1000:-1000]) - 1000), slack)
        self.assertEqual(ffmpeg("-i out.mkv -f srt -").split(),
                         b"1 00:00:00,000 --> 00:00:01,000 long "
                         b"2 00:00:01,500 --> 00:00:02,000 late".split())
        info = probe("out.mkv")
        self.assertEqual([(c["tags"]["title"], float(c["start_time"]), float(c["end_time"]))
                          for c in info["chapters"]], [("5", 0, 1), ("11", 1, 2)])
        tags = {**info["format"]["tags"], **info["streams"][0].get("tags", {})}
        self.assertEqual(tags["TIMECODE"], "01:00:10:00")

    def test_wrong_values(self) -> None:
        for text in ["", "-1", "1:60", "1:2:3:4", ":30", "1:", "1.5:00", "1s2m", "1e3", "90x", " 9",
                     "9999999999999"]:
            self.assert_refused(2, "--start: .* is not a time", f"--start={text}", "a.y4m", "b.y4m")
        self.assert_refused(2, "--duration: it must be", "--duration=0", "a.y4m", "b.y4m")
        self.assert_refused(2, "--frames: '0' is not", "--frames=0", "a.y4m", "b.y4m")


if __name__ == "__main__":
    main()
