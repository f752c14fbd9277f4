"""One picture of a frame at several settings."""

import re
from pathlib import Path

from harness import NOISE, TestCase, error, ffmpeg, main, make_noisy, make_turned, picture, video

GAP, LABEL = 6, 30


class Preview(TestCase):
    def panels(self, count: int) -> list[bytes]:
        """The luma of look.png's pictures, each of which is a whole frame of 96x64."""
        sheet = video("look.png")
        width, height = (sheet["width"] - GAP) // count - GAP, sheet["height"] - LABEL - GAP
        self.assertEqual(width * height, 96 * 64 * 25)
        return [ffmpeg(f"-i look.png -vf crop={width}:{height}:{GAP + i * (width + GAP)}:{LABEL},"
                       "scale=iw/5:ih/5:flags=area -pix_fmt gray -f rawvideo -")
                for i in range(count)]

    def frame(self, name: str, number: int) -> bytes:
        return ffmpeg(f"-i {name} -vf trim=start_frame={number} -frames:v 1 -pix_fmt gray "
                      "-f rawvideo -")

    def test_each_panel_is_what_its_option_gives_upright(self) -> None:
        make_turned("in.mov", 90, "-c:v png")
        self.denoise("--preview=0.5,veryfast", "--start=0.2", "in.mov", "look.png")
        self.assertLess(video("look.png")["width"], 3 * 96 * 5)
        for panel, option in zip(self.panels(3), ["-s0", "-s0.5", "-pveryfast"]):
            self.denoise("-y", option, "in.mov", "out.mov")
            self.assertLess(error(panel, self.frame("out.mov", 5)), 0.5, option)
        labels = {ffmpeg(f"-i look.png -vf crop=320:{LABEL}:{left}:0 -f rawvideo -")
                  for left in range(GAP, 3 * 320, 320 + GAP)}
        self.assertEqual(len(labels), 3)

    def test_it_finds_the_noisy_clip_and_time(self) -> None:
        Path("card").mkdir()
        ffmpeg(f"{picture(frames=50)} card/a.y4m")
        ffmpeg(f"{picture(frames=50)},{NOISE}:enable='between(n,30,39)' card/b.y4m")
        result = self.denoise("--preview", "card", "look.png")
        found = re.search(r"this is card/b.y4m at 0:00:(\S+),", result.stderr.decode())
        self.assertIn(round(25 * float(found[1] if found else 0)), range(30, 40))
        source, *others = self.panels(4)
        removed = [error(source, panel) for panel in others]
        self.assertEqual(removed, sorted(set(removed)))

    def test_the_place_can_be_given(self) -> None:
        make_noisy("in.y4m", "640x480", 1)
        self.assert_one_line(self.denoise("--preview=1,+400+300", "in.y4m", "look.jpg"),
                             r"look.jpg: .* around \+400\+300")
        self.assertEqual(video("look.jpg")["codec_name"], "mjpeg")

    def test_samples_that_are_not_square_are_stretched(self) -> None:
        ffmpeg(f"{picture(frames=1)},setsar=3/2 in.y4m")
        self.denoise("--preview=1", "in.y4m", "look.png")
        self.assertEqual(video("look.png")["width"], 2 * (96 * 5 * 3 // 2 + GAP) + GAP)

    def test_mistakes(self) -> None:
        make_noisy("in.y4m")
        for line, status, cause in [
                ("--preview in.y4m look.mkv", 2, "look.mkv: a preview is one image"),
                ("--preview 1,2 in.y4m look.png", 2, "--preview: .* --preview=1,2"),
                ("--preview fast in.y4m look.png", 2, "--preview: .* equals sign"),
                ("--preview=slwo in.y4m look.png", 2, "--preview: 'slwo' is not one of"),
                ("--preview=1,2,3,4,5,6,7,8 in.y4m look.png", 2, "--preview: give at most 7"),
                ("--preview=+96+0 in.y4m look.png", 1, "in.y4m: .* lies outside"),
                ("--preview --start=9 in.y4m look.png", 1, "in.y4m: "),
                ("--preview - look.png", 1, "standard input: .* give a file")]:
            self.assert_refused(status, cause, *line.split(), input=b"")


if __name__ == "__main__":
    main()
