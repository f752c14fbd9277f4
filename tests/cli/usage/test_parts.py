"""--part and --join."""

import os
import random
import re
import shutil
import struct
from pathlib import Path
from typing import Any

from harness import (LONG_FILES, TestCase, ffmpeg, frame_times, main, make_long, make_noisy,
                     pixels, probe)

FAST = ["-p", "veryfast"]
STORED = Path(__file__).resolve().parents[1] / "stored-parts"


def packets(name: str, streams: str) -> list[Any]:
    entries = f"-select_streams {streams} -show_data_hash crc32 -show_entries packet=pts,data_hash"
    return list(probe(name, entries)["packets"])


class PartTest(TestCase):
    def make_parts(self, count: int, name: str, *options: str, folder: str = "parts") -> None:
        shutil.rmtree(folder, ignore_errors=True)
        for index in random.Random(count).sample(range(1, count + 1), count):
            self.denoise("-j", "1", *options, "--part", f"{index}/{count}", name, folder)

    def join(self, name: str, output: str, *options: str) -> None:
        result = self.denoise("-q", "-y", *options, "--join", "parts", name, output)
        self.assertNotIn(b"part", result.stderr)

    def assert_same_video(self, one: str, other: str) -> None:
        self.assertTrue(pixels(one) == pixels(other))
        self.assertEqual(frame_times(one), frame_times(other))


class Exactness(PartTest):
    def test_any_count_algorithm_and_preset(self) -> None:
        make_noisy("in.y4m", "32x24", 6)
        make_long("long.y4m", frames=70)
        for algorithm in ["tubes", "nlmeans"]:
            for preset in ["veryfast", "veryslow"]:
                options = ["-a", algorithm, "-p", preset, "--lossless"]
                for name, counts in [("in.y4m", [1, 8]), ("long.y4m", [3])]:
                    self.denoise(*options, "-y", name, "whole.mkv")
                    for count in counts:
                        with self.subTest(options=options, count=count):
                            self.make_parts(count, name, *options)
                            self.join(name, "joined.mkv")
                            self.assert_same_video("joined.mkv", "whole.mkv")

    def test_open_groups_variable_rates_and_poor_seeking(self) -> None:
        for name, encoder, options, filters, _ in LONG_FILES:
            with self.subTest(name):
                self.need_encoder(encoder)
                make_long(name, f"-c:v {encoder} {options}", filters)
                self.denoise(*FAST, "-y", "-c", "ffv1", name, "whole.mkv")
                self.make_parts(4, name, *FAST, "-c", "ffv1")
                sizes = [part.stat().st_size for part in Path("parts").iterdir()]
                self.assertLess(max(sizes), 2 * min(sizes))
                self.join(name, "joined.mkv")
                self.assert_same_video("joined.mkv", "whole.mkv")

    def test_y4m_takes_parts_of_any_codec(self) -> None:
        for source, options in [("", ""), ("", "-f y4m"), ("", "--depth 10 -f y4m"),
                                ("-pix_fmt gray", "-f y4m"), ("-vf setfield=bff", "")]:
            with self.subTest(source=source, options=options):
                make_noisy("plain.y4m", "32x24")
                ffmpeg(f"-y -i plain.y4m {source} in.y4m")
                self.make_parts(3, "in.y4m", *FAST, *options.split())
                self.assertTrue(self.denoise("--join", "parts", "in.y4m", "-").stdout
                                == self.denoise(*FAST, *options.split(), "in.y4m", "-").stdout)

    def test_numbered_images(self) -> None:
        make_noisy("in%d.png", "32x24", 5, "-start_number 7")
        self.denoise(*FAST, "in%d.png", "whole%d.png")
        self.make_parts(2, "in%d.png", *FAST, "-f", "png")
        self.join("in%d.png", "joined%d.png")
        for number in range(7, 12):
            self.assertEqual(Path(f"joined{number}.png").read_bytes(),
                             Path(f"whole{number}.png").read_bytes())
        self.assert_refused(1, "a%d.jpg: .* cannot hold the parts' png", "--join", "parts",
                            "in%d.png", "a%d.jpg")

    def test_the_grain_table(self) -> None:
        make_long("in.y4m")
        self.make_parts(5, "in.y4m", *FAST)
        for segments in ["scenes", "one"]:
            grain = ["--grain-segments", segments, "--grain-table"]
            self.denoise(*FAST, "-y", *grain, "whole.tbl", "in.y4m", "whole.mkv")
            self.join("in.y4m", "joined.mkv", *grain, "joined.tbl")
            table = Path("joined.tbl").read_text()
            self.assertEqual(table, Path("whole.tbl").read_text())
            self.assertEqual(table.count("\nE ") > 1, segments == "scenes")

    def test_parts_of_the_first_format_still_join(self) -> None:
        """They are never to be made anew. At strength 0, they hold the input's own frames."""
        for folder in ["of-2", "resumed"]:
            self.denoise("-y", "--grain-table", "grain.tbl", "--join", str(STORED / folder),
                         str(STORED / "in.y4m"), "out.mkv")
            self.assertEqual(pixels("out.mkv"), pixels(str(STORED / "in.y4m")))
        shutil.copytree(STORED / "resumed", "new.mkv.avdenoise-parts",
                        copy_function=shutil.copyfile)
        os.chmod("new.mkv.avdenoise-parts", 0o700)
        result = self.denoise("--resume", "-s", "0", str(STORED / "in.y4m"), "new.mkv",
                              last_line=True)
        self.assertEqual(result.stderr, b"")


class Lossy(PartTest):
    def check_plays(self, name: str, frames: int) -> None:
        self.assertEqual(ffmpeg(f"-xerror -err_detect explode -i {name} -map 0:v -fps_mode "
                                "passthrough -f framecrc -").count(b"\n0,"), frames)

    def test_x264_keeps_its_sound_in_step(self) -> None:
        self.need_encoder("libx264")
        make_long("video.y4m", frames=100)
        ffmpeg("-i video.y4m -f lavfi -i sine=duration=4 -c:v libx264 -c:a aac "
               "-metadata title=Kept in.mp4")
        for count, kinds in [(4, ["mp4", "mkv", "ts", "avi"]), (45, ["mp4"])]:
            self.make_parts(count, "in.mp4", *FAST)
            for whole, joined in [(f"whole.{kind}", f"joined.{kind}") for kind in kinds]:
                with self.subTest(count=count, name=joined):
                    self.denoise(*FAST, "-y", "in.mp4", whole)
                    self.join("in.mp4", joined)
                    self.check_plays(joined, 100)
                    self.assertEqual(packets(joined, "a"), packets(whole, "a"))
                    if not joined.endswith("avi"):
                        self.assertEqual(frame_times(joined), frame_times(whole))
        self.assertEqual(probe("joined.mp4")["format"]["tags"]["title"], "Kept")

        stored = probe("joined.mp4", "-show_entries packet=pos,dts_time")["packets"]
        times = [float(p["dts_time"]) for p in sorted(stored, key=lambda p: int(p["pos"]))]
        self.assertLess(max(a - b for a, b in zip(times, times[1:])), 0.2)

    def test_other_encoders(self) -> None:
        make_noisy("in.y4m", "64x64", 9)
        for encoder, kind in [("libx265", "mp4"), ("libx265", "ts"), ("libvpx-vp9", "webm"),
                              ("libaom-av1", "mp4"), ("libsvtav1", "mkv"), ("mpeg2video", "mpg"),
                              ("mpeg4", "avi"), ("prores_ks", "mov"), ("libtheora", "ogv")]:
            with self.subTest(encoder=encoder, kind=kind):
                self.need_encoder(encoder)
                self.make_parts(2, "in.y4m", *FAST, "-c", encoder)
                # Another machine has other processors.
                self.denoise(*FAST, "-c", encoder, "-j", "3", "-y", "--part=2/2", "in.y4m", "parts")
                self.join("in.y4m", f"out.{kind}")
                self.check_plays(f"out.{kind}", 9)


def murmur3(data: bytes) -> bytes:
    """With seed 0, which ffmpeg's own command does not use."""
    mask, factors = (1 << 64) - 1, [0x87c37b91114253d5, 0x4cf5ad432745937f]

    def rotate(value: int, bits: int) -> int:
        return (value << bits | (value & mask) >> 64 - bits) & mask

    state = [0, 0]
    for start in range(0, len(data), 16):
        for i, (bits, offset) in enumerate([(27, 0x52dce729), (31, 0x38495ab5)]):
            word = int.from_bytes(data[start + 8 * i:start + 8 * i + 8], "little")
            state[i] ^= rotate(word * factors[i], 31 + 2 * i) * factors[1 - i] & mask
            if start + 16 < len(data):
                state[i] = ((rotate(state[i], bits) + state[1 - i]) * 5 + offset) & mask
    one, other = (value ^ len(data) for value in state)
    state = [one + other & mask, one + 2 * other & mask]
    for factor in [0xff51afd7ed558ccd, 0xc4ceb9fe1a85ec53, 1]:
        state = [(value ^ value >> 33) * factor & mask for value in state]
    return struct.pack("<QQ", sum(state) & mask, sum(state) + state[1] & mask)


def rewrite_facts(part: Path, old: bytes, new: bytes) -> None:
    body = part.read_bytes()[:-16]
    assert old in body and len(old) == len(new)
    body = body.replace(old, new)
    part.write_bytes(body + murmur3(body))


class Changes(PartTest):
    def test_one_image_of_many(self) -> None:
        make_noisy("in%d.png", "16x16", 600)
        self.make_parts(2, "in%d.png", "-s0")
        shutil.copy("in1.png", "in599.png")
        self.assert_refused(1, "parts/part-2-of-2: this part was made from another input", "--join",
                            "parts", "in%d.png", "out.mkv")
        self.denoise("-y", "-s0", "--part=2/2", "in%d.png", "parts")
        self.join("in%d.png", "out.mkv")
        self.assertTrue(ffmpeg("-i out.mkv -pix_fmt rgb24 -f rawvideo -") == pixels("in%d.png"))

    def test_one_byte_of_a_large_file(self) -> None:
        frame = b"FRAME\n" + bytes(1 << 20)
        Path("in.y4m").write_bytes(b"YUV4MPEG2 W1024 H1024 F25:1 Cmono\n" + frame * 70)
        self.make_parts(2, "in.y4m", "-s0")
        self.denoise("-s0", "--resume", "--grain-table=/dev/full", "in.y4m", "new.mkv", status=1)
        with open("in.y4m", "r+b") as file:
            file.seek(200_000)  # between two of the samples that tell one input from another
            file.write(b"\1")
        said = self.denoise("--join", "parts", "in.y4m", "out.mkv", status=1).stderr
        self.assertIn(b"part-1-of-2: this part was made from another input", said)
        self.assert_refused(1, "new.mkv.avdenoise-parts/part-1: .* another input", "-s0",
                            "--resume", "in.y4m", "new.mkv")

    def test_mixed_revisions_of_the_filter_are_told(self) -> None:
        make_noisy("in.y4m", "32x24")
        self.make_parts(3, "in.y4m", *FAST)
        ours = re.findall(b"\0revision=.", Path("parts/part-1-of-3").read_bytes())[0]
        for index in [2, 3]:
            rewrite_facts(Path(f"parts/part-{index}-of-3"), ours, b"\0revision=9")
        self.assert_one_line(self.denoise("-q", "--join", "parts", "in.y4m", "out.mkv"),
                             r"out.mkv: the parts mix revisions \d and 9 of the filter.* part 2")

    def test_both_formats_make_one_job(self) -> None:
        source = str(STORED / "in.y4m")
        shutil.copytree(STORED / "both-formats", "parts", copy_function=shutil.copyfile)
        os.chmod("parts", 0o700)
        self.assertEqual([Path(f"parts/part-{k}-of-2").read_bytes()[12] for k in "12"], [1, 2])
        self.denoise("--join", "parts", source, "stored.mkv")
        self.denoise("-y", "-s0", "--part=2/2", source, "parts")
        self.denoise("--join", "parts", source, "remade.mkv")
        self.assertEqual([pixels("stored.mkv"), pixels("remade.mkv")], [pixels(source)] * 2)

    def test_resuming_makes_parts_again_that_would_not_join(self) -> None:
        make_long("in.y4m", frames=70)
        self.denoise("-s0", "--resume", "--grain-table=/dev/full", "in.y4m", "out.mkv", status=1)
        folder = Path("out.mkv.avdenoise-parts")
        (folder / "part-3").unlink()
        for index in [1, 2]:
            rewrite_facts(folder / f"part-{index}", b"\0treatments=0", b"\0treatments=1")
        said = self.denoise("-s0", "--resume", "in.y4m", "out.mkv").stderr
        self.assertIn(b"making them again", said)
        self.assertTrue(pixels("out.mkv") == pixels("in.y4m"))


class Refusals(PartTest):
    def setUp(self) -> None:
        super().setUp()
        make_noisy("in.y4m", "32x24")
        self.make_parts(3, "in.y4m", *FAST)
        self.second = Path("parts/part-2-of-3")

    def assert_join_refused(self, pattern: str, name: str = "in.y4m") -> None:
        self.assert_refused(1, pattern, "--join", "parts", name, "out.mkv")

    def test_missing(self) -> None:
        self.second.unlink()
        self.assert_join_refused("parts/part-2-of-3: this part is missing")
        Path("parts/part-3-of-3").unlink()
        result = self.denoise("--join", "parts", "in.y4m", "out.mkv", status=1)
        self.assertEqual(result.stderr.count(b"is missing"), 2)
        Path("parts/part-1-of-3").unlink()
        self.assert_join_refused("parts: there is no part")

    def test_any_damage(self) -> None:
        sound, chance = self.second.read_bytes(), random.Random(1)
        versions = [b"", sound + b"\0", sound[:-1]]
        for _ in range(12):
            at = chance.randrange(16, len(sound))
            versions += [sound[:at], sound[:at] + bytes([sound[at] ^ 16]) + sound[at + 1:]]
        for version in versions:
            self.second.write_bytes(version)
            self.assert_join_refused("parts/part-2-of-3: this part is damaged")
        result = self.denoise(*FAST, "--part", "2/3", "in.y4m", "parts")
        self.assertIn(b"making it again", result.stderr)
        self.assertEqual(self.second.read_bytes(), sound)

    def test_a_later_format(self) -> None:
        sound = self.second.read_bytes()
        self.second.write_bytes(sound[:12] + b"\xff" + sound[13:])
        self.assert_join_refused("parts/part-2-of-3: a later avdenoise made this part")

    def test_another_input(self) -> None:
        other = bytearray(Path("in.y4m").read_bytes())
        shutil.copy("in.y4m", "copy.y4m")
        self.join("copy.y4m", "copy.mkv")
        other[-1] ^= 1
        Path("other.y4m").write_bytes(other)
        self.assert_refused(1, "parts/part-2-of-3: .*another input; use -y", *FAST, "--part=2/3",
                            "other.y4m", "parts")
        self.denoise(*FAST, "-y", "--part=2/3", "other.y4m", "parts")
        self.assert_join_refused("parts/part-2-of-3: this part was made from another input")

    def test_other_settings(self) -> None:
        for option in ["--strength=0.5", "--preset=fast", "--algorithm=nlmeans", "--depth=10",
                       "--sigma=3", "--dither", "--codec-option=coder=1", "--field-order=tff"]:
            self.denoise(*FAST, "-y", option, "--part=2/3", "in.y4m", "parts")
            self.assert_join_refused(f"parts/part-2-of-3: .* other settings .*{option}.* part 1")

    def test_other_names_and_counts(self) -> None:
        shutil.copy("parts/part-1-of-3", self.second)
        self.assert_join_refused("parts/part-2-of-3: this is part 1 under another's name")
        self.denoise(*FAST, "--part=1/2", "in.y4m", "parts")
        self.assert_join_refused("parts: part-.* are parts of two jobs")

    def test_a_complete_part_is_kept(self) -> None:
        before = self.second.stat()
        self.assert_one_line(self.denoise(*FAST, "--part=2/3", "in.y4m", "parts/"),
                             "parts/part-2-of-3: skipped")
        self.assertEqual(self.second.stat().st_ino, before.st_ino)
        self.assertEqual(len(os.listdir("parts")), 3)

    def test_what_cannot_be_done(self) -> None:
        self.assert_refused(1, "out.webm: .* cannot hold the parts' ffv1", "--join", "parts",
                            "in.y4m", "out.webm")
        self.assert_refused(1, "new: gif cannot be made in parts", "-fgif", "--part=1/2", "in.y4m",
                            "new")
        self.assert_refused(1, "standard input: .* needs a regular file", "--part=1/2", "-", "new",
                            input=b"")
        for text in ["0/2", "3/2", "1", "1/", "/2", "1/2/3", "-1/2", "1 /2", "1/2 ", "1\\2",
                     "1.0/2", "1/99999999999999999999"]:
            self.assert_refused(2, "--part: .* is not K/N", f"--part={text}", "in.y4m", "new")
        for line, pattern in [("--part=1/2 --start=1 a b", "give only one of"),
                              ("--part=1/2 --resume a b", "give only one of"),
                              ("--part=1/2 --grain-table=t a b", "--grain-table: .* --join"),
                              ("--part=1/2 a", "--part: give INPUT and DIR"),
                              ("--part=1/2 a -", "--part: give a folder"),
                              ("--join --crf=1 a b c", "give only one of"),
                              ("--join a b.mkv", "--join: give DIR"),
                              ("--resume a -", "--resume: OUTPUT has to be")]:
            self.assert_refused(2, pattern, *line.split())

    def test_a_damaged_input_is_salvaged(self) -> None:
        Path("cut.y4m").write_bytes(Path("in.y4m").read_bytes()[:-100])
        for index in [1, 2]:
            self.denoise(*FAST, f"--part={index}/2", "cut.y4m", "cut", status=3)
        self.assert_one_line(self.denoise("--join", "cut", "cut.y4m", "out.mkv", status=3),
                             "cut.y4m: the input is damaged .* saved 11 frames")


if __name__ == "__main__":
    main()
