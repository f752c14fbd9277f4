"""What libav does not know stays, where the kind of container does."""

import shutil
import struct
import subprocess
from pathlib import Path
from typing import Any

from harness import TONE, TestCase, ffmpeg, frame_times, main, make_noisy, pixels, probe
from structure import ENTRY, add_box, box, boxes, find_boxes, replace_in

FAST = ["-p", "veryfast"]
XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
CUES = "".join(f"{n}\n00:00:00,{n}00 --> 00:00:00,{n + 1}00\nreading {n}\n\n" for n in range(4))
CHAPTERS = ";FFMETADATA1\n" + "".join(
    f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={start + 160}\ntitle=At {start}\n"
    for start in [0, 160, 320])


def packets(name: str, stream: int) -> list[tuple[float, str]]:
    found = probe(name, f"-select_streams {stream} -show_packets -show_data_hash md5")["packets"]
    return [(round(float(packet["pts_time"]), 3), packet["data_hash"]) for packet in found]


def chapters(name: str) -> list[tuple[str, float]]:
    return [(c["tags"]["title"], float(c["start_time"])) for c in probe(name)["chapters"]]


def tags_of_streams(name: str) -> list[Any]:
    return [(stream["codec_tag_string"], stream["tags"]["handler_name"])
            for stream in probe(name, "-v quiet -show_streams")["streams"]]


class Mp4(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.need_encoder("libx264")

    def make_phone_clip(self, name: str = "in.mov") -> None:
        """It has a track of metadata, and a second one of sound in a codec that nobody knows."""
        Path("cues.srt").write_text(CUES)
        make_noisy(name, options=f"{TONE} -i cues.srt -map 0 -map 1 -map 2 -map 1 -c:v libx264 "
                   "-c:a:0 aac -c:a:1 alac -c:s mov_text -tag:s tx3g")
        for old, new in [(b"tx3g", b"mebx"), (b"sbtl", b"meta"), (b"alac", b"apxx")]:
            replace_in(name, old, new)

    def test_unknown_tracks_keep_their_samples_and_descriptions(self) -> None:
        for source in ["in.mov", "in.mp4"]:
            self.make_phone_clip(source)
            extension = source[2:]
            self.assertEqual(self.denoise(*FAST, source, "out" + extension).stderr, b"")
            piped = self.denoise(*FAST, "-f", extension[1:], "-", "-",
                                 input=Path(source).read_bytes())
            Path("piped" + extension).write_bytes(piped.stdout)
            for output in ["out" + extension, "piped" + extension]:
                with self.subTest(output):
                    self.assertEqual(tags_of_streams(output), tags_of_streams(source))
                    self.assertEqual(find_boxes(output, ENTRY)[2:], find_boxes(source, ENTRY)[2:])
                    for stream in [2, 3]:
                        self.assertEqual([data for _, data in packets(output, stream)],
                                         [data for _, data in packets(source, stream)])
            self.assertEqual(packets("out" + extension, 2), packets(source, 2))

    def test_into_another_family_only_the_sound_needs_leave(self) -> None:
        self.make_phone_clip()
        self.assert_refused(1, r"out.mkv: this would lose stream 3 \(audio, apxx\).*\.mov keeps it",
                            "in.mov", "out.mkv")
        said = self.denoise(*FAST, "-q", "--allow-loss", "in.mov", "out.mkv").stderr
        self.assertRegex(said, rb"dropping stream 2 \(data, mebx\).*\n.*dropping stream 3")

    def test_a_range_cuts_what_has_times_or_names_it(self) -> None:
        self.make_phone_clip()
        highlights = box("HMMT", struct.pack(">II", 1, 300))
        add_box("in.mov", "moov/udta", highlights + box("CAME", b"serial"))
        add_box("in.mov", "", box("uuid", XMP + b"<xmpDM:markers/>") + box("sefd", b"slow"))
        self.assert_one_line(self.denoise(*FAST, "--start=0.16", "in.mov", "out.mov"),
                             "out.mov: dropping HMMT, XMP, sefd, whose times")
        self.assertEqual(find_boxes("out.mov", "moov/udta/CAME"), [b"serial"])
        self.assertNotRegex(Path("out.mov").read_bytes(), b"HMMT|xmpDM|sefd")
        self.assertEqual(len(find_boxes("out.mov", "moov/trak/mdia/minf/gmhd/text")), 1)
        self.assertEqual(packets("out.mov", 2)[:3], [
            (time, data) for time, (_, data) in zip([0, 0.04, 0.14], packets("in.mov", 2)[1:])])

    def test_offsets_go_with_a_line(self) -> None:
        make_noisy("in.mp4")
        add_box("in.mp4", "moov", box("gps ", bytes(16)))
        self.assert_one_line(self.denoise(*FAST, "in.mp4", "out.mp4"),
                             "out.mp4: dropping gps, whose")
        self.assertEqual(find_boxes("out.mp4", "moov/gps "), [])

    def test_the_outer_boxes_keep_their_order_and_a_trailer_its_place(self) -> None:
        make_noisy("plain.mp4", options="-movflags faststart")
        plain = Path("plain.mp4").read_bytes()
        Path("in.mp4").write_bytes(plain + box("uuid", XMP) + b"\xff" * 9 + b"the camera's trailer")
        with open("out.mp4", "wb") as redirected:
            self.denoise("-s0", "--lossless", "-f", "mp4", "in.mp4", "-", stdout=redirected)
        result = Path("out.mp4").read_bytes()
        self.assertTrue(result.endswith(Path("in.mp4").read_bytes()[len(plain):]))
        self.assertEqual([kind for kind, _ in boxes(result[:-29])],
                         ["ftyp", "moov", "free", "mdat", "uuid"])
        self.assertTrue(pixels("out.mp4") == pixels("plain.mp4"))

    def test_timecode_and_chapter_tracks_stay_true(self) -> None:
        Path("chapters.txt").write_text(CHAPTERS)
        for source in ["in.mov", "in.mp4"]:
            make_noisy(source, options="-i chapters.txt -map_chapters 1")
            output = "out" + source[2:]
            self.denoise(*FAST, source, output)
            self.assertEqual(chapters(output), chapters(source))
            self.assertEqual(tags_of_streams(output), tags_of_streams(source))
            self.denoise(*FAST, "-y", "--start=0.2", source, output)
            self.assertEqual(chapters(output), [("At 160", 0), ("At 320", 0.12)])
            self.assertEqual(len(probe(output)["streams"]), 2)

            make_noisy(source, options="-y -timecode 01:00:00:00")
            self.denoise(*FAST, "-y", "--start=0.2", source, output)
            self.assertEqual(probe(output)["streams"][0]["tags"]["timecode"], "01:00:00:05")
            self.assertEqual(tags_of_streams(output), tags_of_streams(source))

    def test_a_cameras_raw_sound_stays_in_mp4(self) -> None:
        make_noisy("in.mp4", options=f"{TONE} -c:v libx264 -c:a pcm_s16be -f mov")
        replace_in("in.mp4", b"qt  ", b"mp42")
        self.assertEqual(self.denoise(*FAST, "in.mp4", "out.mp4").stderr, b"")
        self.assertEqual(find_boxes("out.mp4", "ftyp"), find_boxes("in.mp4", "ftyp"))
        self.assertEqual(probe("out.mp4")["streams"][1]["codec_tag_string"], "twos")
        self.assertTrue(ffmpeg("-i out.mp4 -f s16le -") == ffmpeg("-i in.mp4 -f s16le -"))

    def test_a_last_sample_without_length_adds_no_time(self) -> None:
        make_noisy("in.mp4", options="-map 0 -map 0 -filter:v:1 select=not(mod(n\\,11)) "
                   "-fps_mode passthrough -bf 0 -use_editlist 0")
        table = find_boxes("in.mp4", "moov/trak/mdia/minf/stbl/stts")[1]
        replace_in("in.mp4", table, table[:-4] + bytes(4))
        self.denoise(*FAST, "in.mp4", "out.mp4")
        self.assertEqual(float(probe("out.mp4")["format"]["duration"]), 0.48)
        self.assertEqual(packets("out.mp4", 1), packets("in.mp4", 1))


class Matroska(TestCase):
    def setUp(self) -> None:
        super().setUp()
        if not shutil.which("mkvmerge"):
            self.skipTest("mkvmerge is not installed")
        make_noisy("plain.mkv", options=f"{TONE} -c:v ffv1 -c:a flac")
        Path("cues.srt").write_text(CUES)
        Path("font.ttf").write_text("glyphs")

        def chapter(start: int, end: int, inner: str = "") -> str:
            return (f"<ChapterAtom><ChapterTimeStart>00:00:00.{start:03}</ChapterTimeStart>"
                    f"<ChapterTimeEnd>00:00:00.{end}</ChapterTimeEnd>{inner}</ChapterAtom>")

        Path("chapters.xml").write_text(
            "<?xml version='1.0'?><Chapters><EditionEntry>" + chapter(0, 100) +
            chapter(100, 480, chapter(100, 200) + chapter(300, 400)) + "</EditionEntry></Chapters>")
        Path("tags.xml").write_text(
            "<?xml version='1.0'?><Tags><Tag><Simple><Name>ACTOR</Name><String>A</String><Simple>"
            "<Name>CHARACTER</Name><String>B</String></Simple></Simple></Tag></Tags>")
        subprocess.run("mkvmerge -q -o in.mkv --chapters chapters.xml --global-tags tags.xml "
                       "--attach-file font.ttf plain.mkv --compression 0:zlib cues.srt".split(),
                       check=True)
        replace_in("in.mkv", b"S_TEXT/UTF8", b"S_TEXT/NEWX")

    def extract(self, name: str, what: str) -> str:
        return subprocess.check_output(["mkvextract", name, what, "-"], text=True)

    def test_files_and_pipes_keep_all(self) -> None:
        self.assertEqual(self.denoise(*FAST, "in.mkv", "out.mkv").stderr, b"")
        Path("piped.mkv").write_bytes(self.denoise(*FAST, "-f", "mkv", "in.mkv", "-").stdout)
        self.denoise(*FAST, "-", "fed.mkv", input=Path("out.mkv").read_bytes())
        for output in ["out.mkv", "piped.mkv", "fed.mkv"]:
            with self.subTest(output):
                self.assertEqual(self.extract(output, "chapters"),
                                 self.extract("in.mkv", "chapters"))
                self.assertRegex(self.extract(output, "tags"), r"A</String>\s*(<Tag.*\s*)*<Simple>")
                self.assertEqual(self.extract(output, "tags").count("NUMBER_OF_BYTES</Name>"), 2)
                self.assertEqual(Path(output).read_bytes().count(b"glyphs"), 1)
                self.assertIn(b"S_TEXT/NEWX", Path(output).read_bytes())
                self.assertEqual(packets(output, 2), packets("in.mkv", 2))
                self.assertEqual(frame_times(output), frame_times("in.mkv"))
                self.assertNotIn(b"rror", subprocess.check_output(["mkvinfo", "-a", output]))

    def test_the_cues_still_lead_to_the_clusters(self) -> None:
        self.denoise(*FAST, "in.mkv", "out.mkv")
        subprocess.run("mkvextract -q out.mkv cues 0:cues.txt".split(), check=True)
        position = int(Path("cues.txt").read_text().split("cluster_position=")[1].split()[0])
        self.assertEqual(Path("out.mkv").read_bytes()[position:][:4], b"\x1f\x43\xb6\x75")

    def test_a_range_cuts_nested_chapters(self) -> None:
        self.denoise(*FAST, "--start=0.24", "in.mkv", "out.mkv")
        times = [line.split(">")[1][6:12] for line in self.extract("out.mkv", "chapters").split()
                 if "<ChapterTime" in line]
        self.assertEqual(times, ["00.000", "00.240", "00.060", "00.160"])
        self.assertNotIn("NUMBER_OF_BYTES", self.extract("out.mkv", "tags"))

    def test_into_another_family(self) -> None:
        self.assert_refused(1, r"out.mp4: this would lose stream 2 \(subtitle.*\.mkv keeps it",
                            "in.mkv", "out.mp4")
        said = self.denoise(*FAST, "-q", "--allow-loss", "in.mkv", "out.mp4").stderr
        self.assertRegex(said, rb"stream 3 \(attachment(.*\n)+.*nested chapters")


if __name__ == "__main__":
    main()
