"""Values as people type them, and options as they type them for ffmpeg."""

import re

from harness import TestCase, frame_times, main, make_noisy, probe


class Typing(TestCase):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m", "32x24", 50)

    def test_other_spellings_give_the_same_video(self) -> None:
        for plain, spellings in [
                ("-p slow --frames 3", ["-p SLOW --frames 3", "-p Slow --frames 3 -b CPU -d ALL"]),
                ("-s 0.7", ["-s 0,7", "-s ,7", "-s .70"]),
                ("--start 1.5", ["--start 00:00:01,5", "--start 0:01,500", "--start 1,5",
                                 "--start 1.5s", "--start 1500ms", "--start 0h0m1,5S",
                                 "--start 0.025min", "--start 1s500ms"])]:
            expected = self.denoise(*plain.split(), "in.y4m", "-").stdout
            self.assertTrue(expected != self.denoise("in.y4m", "-").stdout)
            for typed in spellings:
                self.assertTrue(self.denoise(*typed.split(), "in.y4m", "-").stdout == expected,
                                typed)

    def test_ninety_seconds(self) -> None:
        make_noisy("slides.nut", "32x24", 12, "-r 0.1 -vf setpts=N*10/TB -c:v ffv1")
        for number, typed in enumerate(["90s", "1m30s", "1:30"]):
            self.denoise("--start", typed, "slides.nut", f"{number}.nut")
            self.assertEqual(len(frame_times(f"{number}.nut")), len(frame_times("slides.nut")) - 9)

    def test_a_comma_that_may_part_thousands_is_named(self) -> None:
        self.assert_refused(2, "--start: the comma in '1,500' can be read in two ways",
                            "--start=1,500", "in.y4m", "-")

    def test_names_of_codecs(self) -> None:
        self.need_encoder("libx265")
        for typed, codec in [("h265", "hevc"), ("H.265", "hevc"), ("x264", "h264"),
                             ("FFV1", "ffv1"), ("mpeg2", "mpeg2video")]:
            self.denoise("-y", "--frames=1", "-c", typed, "in.y4m", "out.MKV")
            self.assertEqual(probe("out.MKV")["streams"][0]["codec_name"], codec)

    def test_a_slip_gets_the_nearest_word(self) -> None:
        for line, advice in [("--strenght=1", "--strength"), ("--analyse", "--analyze"),
                             ("--keep_grain", "--keep-grain"), ("--pre", "--preset or --preview"),
                             ("-c fvv1", "ffv1"), ("-c proers", "prores")]:
            self.assert_refused(2, f".*did you mean {advice}\\?", *line.split(), "in.y4m", "a.mkv")
        self.assert_refused(2, "--elephant: unknown option; see --help", "--elephant")

    def test_ffmpegs_options_get_our_spelling(self) -> None:
        for typed, advice in [("-crf 18", "--crf"), ("-c:v libx264", "--codec"),
                              ("-vcodec h264", "--codec"), ("-preset slow", "-x preset="),
                              ("-ss 1", "--start"), ("-frames:v 1", "--frames"),
                              ("-threads 2", "--threads"), ("-c:a copy", "leave it out")]:
            for line in [f"{typed} in.y4m out.mkv", f"-y in.y4m {typed} out.mkv"]:
                self.assert_refused(2, f"{typed.split()[0]}: .*{re.escape(advice)}", *line.split())

    def test_a_value_or_file_that_looks_like_one_is_left_alone(self) -> None:
        make_noisy("./-crf", frames=1, options="-f nut")
        self.denoise("--grain-table", "-i", "--", "-crf", "out.mkv")


if __name__ == "__main__":
    main()
