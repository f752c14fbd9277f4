"""What is read: pipes, odd headers, the main stream, cut files, huge pictures and playlists."""

import os
import resource
import select
import socket
import struct
import subprocess
import zlib
from pathlib import Path

from harness import (NOISE, PROGRAM, TIMEOUT, TONE, TestCase, ffmpeg, frame_times, main, make_noisy,
                     picture, pixels, probe, tool)

SANITIZED = any(mark in Path(PROGRAM).read_bytes() for mark in [b"__asan_init", b"__tsan_init"])


class Pipes(TestCase):
    def test_a_pipe_gives_what_the_file_gives(self) -> None:
        Path("spool").mkdir()
        for name, options in [("late-index.mp4", "-c:v mpeg4 -q:v 1"), ("a.avi", "-c:v ffv1"),
                              ("a.nut", ""), ("a.ts", ""), ("a.mpg", ""), ("a.flv", ""),
                              ("a.mxf", ""), ("a.gif", ""), ("a.apng", "")]:
            with self.subTest(name):
                make_noisy(name, "192x128", options=options)
                piped = self.denoise("-s0", "-", "-", input=Path(name).read_bytes(),
                                     env={**os.environ, "TMPDIR": "spool"})
                self.assertEqual(piped.stdout.count(b"FRAME\n"), 12)
                self.assertTrue(piped.stdout == self.denoise("-s0", name, "-").stdout)
                self.assertEqual(os.listdir("spool"), [])

    def test_only_an_mp4_without_fragments_needs_a_copy(self) -> None:
        environment = {**os.environ, "TMPDIR": "gone"}
        make_noisy("whole.mp4")
        make_noisy("fragments.mp4", options="-movflags frag_keyframe+empty_moov")
        self.denoise("-", "-", input=Path("fragments.mp4").read_bytes(), env=environment)
        self.assert_refused(1, "standard input: cannot keep a copy in gone: .*TMPDIR", "-", "-",
                            input=Path("whole.mp4").read_bytes(), env=environment)

    def test_a_while_read_loop_sees_every_line(self) -> None:
        for name in "abc":
            make_noisy(f"{name}.y4m", frames=2)
        subprocess.run(["sh", "-ec", 'while read n; do "$0" -q $n.y4m $n.mkv; done', PROGRAM],
                       input=b"a\nb\nc\n", check=True, timeout=TIMEOUT)
        self.assertEqual(sorted(map(str, Path().glob("*.mkv"))), ["a.mkv", "b.mkv", "c.mkv"])


class Decoding(TestCase):
    def test_odd_y4m_headers(self) -> None:
        frame = bytes(range(96))
        for fields in ["", " F0:0 A0:0 I?", " F25:1 Im", "  F25:1 \r", " C420jpeg XYSCSS=444",
                       f" X{'note' * 200} F25:1"]:
            with self.subTest(fields[:20]):
                source = f"YUV4MPEG2 W8 H8{fields}\nFRAME X{'n' * 300}\n".encode() + frame
                written = self.denoise("-s0", "-", "-", input=source).stdout
                self.assertEqual(written.partition(b"\nFRAME\n")[2], frame)

    def test_the_main_video_is_no_thumbnail(self) -> None:
        ffmpeg(f"{picture('48x32', 1)} {picture()} -map 0 -map 1 -c:v mpeg4 thumbnail.mov")
        ffmpeg(f"{picture('48x32')} {picture()} -map 0 -map 1 -disposition:0 0 "
               "-disposition:1 default -c:v ffv1 angles.mkv")
        for name in ["thumbnail.mov", "angles.mkv"]:
            self.assertIn(b" W96 H64 ", self.denoise(name, "-").stdout[:40])

    def test_interlacing_that_only_the_container_flags(self) -> None:
        make_noisy("plain.mkv", options="-c:v ffvhuff")
        for order, flag in [("tt", b" It "), ("bb", b" Ib ")]:
            # Later FFmpegs ignore the option when they encode.
            ffmpeg(f"-y -i plain.mkv -c copy -field_order {order} in.mkv")
            self.assertIn(flag, self.denoise("in.mkv", "-").stdout[:60])

    def test_alpha_beside_vp8_and_vp9(self) -> None:
        for codec in ["libvpx", "libvpx-vp9"]:
            self.need_encoder(codec)
            ffmpeg(f"{picture(frames=3)},format=yuva420p,geq=lum=p(X\\,Y):a=2*X -y -c:v {codec} "
                   "-auto-alt-ref 0 in.webm")
            self.denoise("-y", "-c", "ffv1", "in.webm", "out.mkv")
            alpha = "-vf alphaextract -f rawvideo -"
            self.assertTrue(ffmpeg(f"-i out.mkv {alpha}") ==
                            ffmpeg(f"-c:v {codec} -i in.webm {alpha}"))

    def test_synthetic_grain_is_left_out_unless_pixels_must_stay(self) -> None:
        self.need_encoder("libaom-av1")
        ffmpeg(f"{picture(frames=2)} -c:v libaom-av1 -cpu-used 8 -aom-params film-grain-test=1 "
               "in.mkv")
        clean = ffmpeg("-export_side_data film_grain -i in.mkv -f rawvideo -")
        self.assertTrue(clean != pixels("in.mkv"))
        self.denoise("-s0", "in.mkv", "same.y4m")
        self.denoise("--sigma", "0", "in.mkv", "clean.y4m")
        self.assertTrue(pixels("same.y4m") == pixels("in.mkv"))
        self.assertTrue(pixels("clean.y4m") == clean)

    def test_a_crop_at_the_left_edge_is_exact(self) -> None:
        self.need_encoder("libx264")
        make_noisy("in.h264", options="-bsf:v h264_metadata=crop_left=6")
        self.assertIn(b" W90 H64 ", self.denoise("in.h264", "-").stdout[:40])


class Cuts(TestCase):
    def test_a_broadcast_joined_anywhere_is_not_damaged(self) -> None:
        for codec, options in [("mpeg2video", "-bf 2"), ("libx264", "-x264-params open-gop=1"),
                               ("libx265", "-x265-params log-level=none")]:
            self.need_encoder(codec)
            source = ffmpeg(f"{picture(frames=36)},{NOISE} {TONE} -c:v {codec} {options} -g 12 "
                            "-f mpegts -")
            for start in [len(source) // 188 // 5 * 188, len(source) // 5 | 1]:
                with self.subTest(codec=codec, start=start):
                    Path("in.ts").write_bytes(source[start:])
                    self.denoise("-ys0", "in.ts", "out.y4m")
                    self.assertIn(len(frame_times("out.y4m")), range(12, 27))

    def test_a_cut_between_two_frames(self) -> None:
        for name, options, header_size in [("a.mp4", "-c:v mpeg4 -movflags faststart", 0),
                                           ("a.avi", "-c:v ffv1", 8), ("a.mxf", "-g 1", 0),
                                           ("a.mkv", "-c:v ffv1", 0)]:
            with self.subTest(name):
                make_noisy(name, frames=24, options=options)
                packets = probe(name, "-show_entries packet=pos")["packets"]
                os.truncate(name, int(packets[10]["pos"]) - header_size)
                self.assertRegex(self.denoise("-y", name, "out.y4m", status=3).stderr,
                                 rb"damaged .*saved 10 ")

    def test_dv_cut_inside_a_frame(self) -> None:
        make_noisy("in.dv", "720x576", 3)
        self.denoise("-s0", "in.dv", "-")
        os.truncate("in.dv", 400000)
        self.assertIn(b"damaged", self.denoise("-s0", "in.dv", "-", status=3).stderr)


def png(width: int, height: int) -> bytes:
    def chunk(data: bytes) -> bytes:
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    rows = zlib.compress(bytes(min((3 * width + 1) * height, 1 << 20)))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND")


def limit_memory() -> None:
    if not SANITIZED:  # which reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


class Limits(TestCase):
    def test_huge_headers_are_refused_in_little_memory(self) -> None:
        make_noisy("small.avi", frames=1, options="-c:v rawvideo")
        make_noisy("small.mov", frames=1, options="-c:v png")
        avi, mov = Path("small.avi").read_bytes(), Path("small.mov").read_bytes()
        for width, height in [(100000, 100000), (16000, 16000), (40000, 16)]:
            image, start = png(width, height), mov.index(b"\x89PNG")
            files = {
                "a.y4m": f"YUV4MPEG2 W{width} H{height} F25:1\nFRAME\n".encode(),
                "a.png": image,
                "a.ppm": f"P6\n{width} {height}\n255\n".encode() + bytes(1 << 21),
                "a.avi": avi.replace(struct.pack("<II", 96, 64), struct.pack("<II", width, height)),
                "small-outside.mov": mov[:start] + image + mov[start + len(image):],
            }
            for name, content in files.items():
                with self.subTest(name, width=width):
                    Path(name).write_bytes(content)
                    self.assert_refused(1, rf"{name}: {width}x{height} is too large; the limits "
                                        "are 32768 a side and 134217728 pixels", name, "out.mkv",
                                        preexec_fn=limit_memory)

    def test_a_huge_frame_in_mid_stream_is_damage(self) -> None:
        for size in [(16000, 16000), (40000, 2)]:
            source = png(16, 16) * 2 + png(*size) + png(16, 16)  # the second one is repeated
            result = self.denoise("-j1", "-", "-", input=source, status=3, preexec_fn=limit_memory)
            self.assertRegex(result.stderr, rb"%dx%d is too large; the limits.*saved 4 " % size)

    def test_the_widest_picture_passes(self) -> None:
        source = b"YUV4MPEG2 W32768 H2 F25:1 Cmono\nFRAME\n" + bytes(65536)
        self.assertTrue(self.denoise("-", "-", input=source).stdout.endswith(source[-65542:]))


class Isolation(TestCase):
    def test_no_input_reaches_the_network_or_another_file(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as tcp:
            port = tcp.getsockname()[1]
            url = f"http://127.0.0.1:{port}/a.ts"
            make_noisy("other.ts")
            playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
            for name, text in {
                "remote.m3u8": playlist.format(url),
                "local.m3u8": playlist.format("other.ts"),
                "remote.mp4": f"ffconcat version 1.0\nfile '{url}'\n",
                "local.mp4": "ffconcat version 1.0\nfile other.ts\n",
                "a.mpd": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011">'
                         f"<BaseURL>{url}</BaseURL></MPD>",
                "a.sdp": f"v=0\nc=IN IP4 127.0.0.1\nm=video {port} RTP/AVP 33\n",
            }.items():
                with self.subTest(name):
                    Path(name).write_text(text)
                    self.assert_refused(1, f"{name}: (this is a playlist|not a readable)", name,
                                        "out.mkv")
            for name in [url, f"tcp://127.0.0.1:{port}/a.nut", "concat:other.ts", "file:other.ts"]:
                self.assert_refused(1, f"{name}: No such file", name, "out.mkv")
            self.assert_refused(1, f"{url}: No such file", "other.ts", url)
            self.assertEqual(select.select([tcp], [], [], 0)[0], [])

    def test_a_quicktime_reference_is_not_followed(self) -> None:
        make_noisy("other.mov", options="-c:v mpeg4")
        movie = bytearray(Path("other.mov").read_bytes())
        path = b"/any/other.mov"
        alias = (bytes(10) + b"\0" + bytes(27 + 12) + b"\x09other.mov".ljust(64, b"\0") +
                 bytes(16) + struct.pack(">HH", 1, 1) + bytes(16) +
                 struct.pack(">HH", 2, len(path)) + path + b"\xff\xff\0\0")
        entry = movie.rindex(b"dref") + 12
        movie[entry + 4:entry + 12] = b"alis" + bytes(4) + alias
        for start in [entry] + [movie.rindex(box, 0, entry) - 4 for box in
                                [b"dref", b"dinf", b"minf", b"mdia", b"trak", b"moov"]]:
            struct.pack_into(">I", movie, start,
                             struct.unpack_from(">I", movie, start)[0] + len(alias))
        Path("reference.mov").write_bytes(movie)
        followed = tool("ffprobe", "-enable_drefs 1 -show_packets ./reference.mov")
        self.assertEqual(followed.count(b"[PACKET]"), 12)
        self.assert_refused(1, "reference.mov: ", "reference.mov", "out.mkv")


if __name__ == "__main__":
    main()
