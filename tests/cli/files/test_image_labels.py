"""What stills and animations hold beside their pixels."""

import re
import struct
import zlib
from pathlib import Path

from harness import TestCase, ffmpeg, frame_times, main, make_noisy, pixels, video
from structure import jpeg_segment, png_chunk

Tags = dict[int, tuple[int, bytes]]  # the type and the value of each
SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 7: 1}


def directory(tags: Tags, offset: int) -> bytes:
    """A big-endian one that is to stand at this offset, followed by its values."""
    entries, values = b"", b""
    for tag, (kind, value) in sorted(tags.items()):
        place = struct.pack(">I", offset + 6 + 12 * len(tags) + len(values))
        entries += struct.pack(">HHI", tag, kind, len(value) // SIZES[kind])
        entries += place if len(value) > 4 else value.ljust(4, b"\0")
        values += value * (len(value) > 4)
    return struct.pack(">H", len(tags)) + entries + bytes(4) + values


def read_directory(file: bytes, offset: int) -> dict[int, bytes]:
    """Of a little-endian file."""
    tags = {}
    for index in range(int.from_bytes(file[offset:offset + 2], "little")):
        at = offset + 2 + 12 * index
        tag, kind, count, place = struct.unpack_from("<HHII", file, at)
        size = count * SIZES.get(kind, 8)
        tags[tag] = file[place if size > 4 else at + 8:][:size]
    return tags


def short(value: int) -> tuple[int, bytes]:
    return 3, struct.pack(">H", value)


def exif(orientation: int) -> bytes:
    return b"MM\0*\0\0\0\x08" + directory({274: short(orientation), 315: (2, b"someone\0")}, 8)


def insert(name: str, offset: int, data: bytes) -> None:
    plain = Path(name).read_bytes()
    Path(name).write_bytes(plain[:offset] + data + plain[offset:])


class Stills(TestCase):
    def assert_same_pixels(self, source: str, output: str, *options: str) -> bytes:
        self.assertEqual(self.denoise("-y", "-s0", *options, source, output).stderr, b"")
        self.assertTrue(pixels(output) == pixels(source))
        return Path(output).read_bytes()

    def test_a_photograph_keeps_its_exif_and_stays_upright(self) -> None:
        make_noisy("flat.jpg", frames=1, options="-pix_fmt yuvj444p")
        for orientation in range(1, 9):
            segment = jpeg_segment(0xe1, b"Exif\0\0" + exif(orientation))
            Path("in.jpg").write_bytes(Path("flat.jpg").read_bytes())
            insert("in.jpg", 2, segment)
            self.assertEqual(self.denoise("-y", "in.jpg", "out.jpg").stderr, b"")
            self.assertEqual(Path("out.jpg").read_bytes().count(segment), 1)
            self.assertEqual(video("out.jpg")["width"], 96)

            said = self.denoise("-y", "-s0", "in.jpg", "out.y4m").stderr
            self.assertIn(b"dropping the Exif data", said)
            self.assertTrue(pixels("out.y4m") == pixels("in.jpg"), orientation)

    def test_the_pictures_after_a_photograph_can_still_be_found(self) -> None:
        make_noisy("in.jpg", frames=1)
        second = Path("in.jpg").read_bytes()

        def index(first_size: int) -> bytes:
            entries = struct.pack(">IIII", 0x30000, first_size, 0, 0)
            entries += struct.pack(">IIII", 0, len(second), first_size - 10, 0)
            listed = directory({0xb002: (7, entries)}, 8)
            return jpeg_segment(0xe2, b"MPF\0MM\0*\0\0\0\x08" + listed)

        insert("in.jpg", 2, index(len(second) + len(index(10))))
        insert("in.jpg", 1 << 30, second)
        self.assertEqual(self.denoise("in.jpg", "out.jpg").stderr, b"")
        result = Path("out.jpg").read_bytes()
        self.assertTrue(result.endswith(second))
        self.assertTrue(result.startswith(b"\xff\xd8" + index(len(result) - len(second))))
        self.assertIn(b"dropping the gain map", self.denoise("in.jpg", "out.png").stderr)

    def test_png_keeps_its_chunks(self) -> None:
        chunks = (png_chunk(b"gAMA", struct.pack(">I", 55555)) + png_chunk(b"eXIf", exif(1)) +
                  png_chunk(b"iCCP", b"p\0\0" + zlib.compress(b"profile")) +
                  png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0<x/>") +
                  png_chunk(b"tEXt", b"Author\0someone") + png_chunk(b"bKGD", bytes(6)))
        make_noisy("in.png", frames=1)
        insert("in.png", 33, chunks)
        result = self.assert_same_pixels("in.png", "out.png")
        self.assertEqual((result.count(chunks), result.count(b"iCCP")), (1, 1))
        said = self.denoise("-q", "in.png", "out.bmp").stderr.decode()
        self.assertEqual(re.findall(r"dropping the (\w+).*\.png keeps it", said),
                         ["Exif", "XMP", "image", "ICC"])

    def test_tiff_keeps_its_tags_in_either_byte_order(self) -> None:
        inner = directory({33437: short(28), 36867: (2, b"2001:02:03 04:05:06\0"),
                           37500: (7, b"the maker's own")}, 8 + 256)
        tags: Tags = {256: short(16), 257: short(16), 258: short(8), 262: short(1), 273: short(8),
                      279: short(256), 315: (2, b"someone\0"), 700: (1, b"<x:xmpmeta/>"),
                      33723: (7, b"\x1c\2\x74\0\1x"), 34665: (4, struct.pack(">I", 8 + 256))}
        start = 8 + 256 + len(inner) + len(inner) % 2
        Path("in.tif").write_bytes((b"MM\0*" + struct.pack(">I", start) + bytes(range(256)) +
                                    inner).ljust(start, b"\0") + directory(tags, start))
        self.assert_one_line(self.denoise("-s0", "in.tif", "once.tif"), ".*the camera maker's note")
        self.assertTrue(pixels("once.tif") == bytes(range(256)))
        result = self.assert_same_pixels("once.tif", "twice.tif")
        found = read_directory(result, int.from_bytes(result[4:8], "little"))
        self.assertEqual([found[tag] for tag in [315, 700, 33723]],
                         [tags[tag][1] for tag in [315, 700, 33723]])
        self.assertEqual(read_directory(result, int.from_bytes(found[34665], "little")),
                         {33437: b"\x1c\0", 36867: b"2001:02:03 04:05:06\0"})

    def test_webp_keeps_its_chunks(self) -> None:
        self.need_encoder("libwebp")
        make_noisy("plain.webp", frames=1, options="-c:v libwebp -lossless 1 -pix_fmt bgra")
        labels = b"XMP \4\0\0\0<x/>"
        body = (b"WEBPVP8X\x0a\0\0\0\4\0\0\0\x5f\0\0\x3f\0\0" +
                Path("plain.webp").read_bytes()[12:] + labels)
        Path("in.webp").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
        self.denoise("-s0", "in.webp", "out.webp")
        result = Path("out.webp").read_bytes()
        self.assertEqual((result[8:30], result[-len(labels):]), (body[:22], labels))
        self.assertEqual(int.from_bytes(result[4:8], "little"), len(result) - 8)
        self.assertTrue(pixels("out.webp") == pixels("plain.webp"))

    def test_exr_keeps_its_attributes(self) -> None:
        make_noisy("in.exr", frames=1, options="-gamma 1 -compression zip16")
        plain = Path("in.exr").read_bytes()
        old = re.search(b"writer\0string\0\4\0\0\0lavc", plain)
        assert old
        new = b"owners\0string\0\4\0\0\0them"
        Path("in.exr").write_bytes(plain.replace(old[0], new))
        self.assertIn(new, self.assert_same_pixels("in.exr", "out.exr"))

    def test_each_dpx_of_a_scan_keeps_its_own_header(self) -> None:
        for layout in ["gbrp10be", "gbrp12be", "rgb48be", "gbrp10le", "rgb24"]:
            make_noisy("in%d.dpx", frames=3, options=f"-y -pix_fmt {layout}")
            for number in [1, 2, 3]:
                file = bytearray(Path(f"in{number}.dpx").read_bytes())
                order = ">" if file[0] == ord("S") else "<"
                file[1664:1664] = f"frame {number}".encode().ljust(384, b"\xff")
                for place, value in [(4, 2048), (808, 2048), (16, len(file))]:
                    struct.pack_into(order + "I", file, place, value)
                Path(f"in{number}.dpx").write_bytes(file)
            self.denoise("-y", "-s0", "in%d.dpx", "out%d.dpx")
            for number in [1, 2, 3]:
                self.assertTrue(Path(f"out{number}.dpx").read_bytes() ==
                                Path(f"in{number}.dpx").read_bytes(), layout)


class Animations(TestCase):
    def test_loops_and_delays(self) -> None:
        make_noisy("0.gif", frames=4, options="-loop 2 -final_delay 150")
        for source, output in [("0.gif", "1.apng"), ("1.apng", "2.apng"), ("2.apng", "3.gif")]:
            self.assertNotIn(b"dropping", self.denoise(source, output).stderr)
        self.assertIn(b"acTL\0\0\0\4\0\0\0\3", Path("2.apng").read_bytes())
        self.assertIn(b"NETSCAPE2.0\3\1\2\0", Path("3.gif").read_bytes())
        self.assertEqual(re.findall(b"\x21\xf9\4.(.)\0.\0,", Path("3.gif").read_bytes(), re.S),
                         [b"\4", b"\4", b"\4", b"\x96"])
        self.assertIn(b"dropping the looping", self.denoise("0.gif", "out.y4m").stderr)
        self.assertEqual(len(frame_times("out.y4m")), 3 + 38)

    def test_transparency_is_kept_or_refused(self) -> None:
        hole = "format=rgba,geq=r=r(X\\,Y):g=g(X\\,Y):b=b(X\\,Y):a=255*gt(X+8*lt(N\\,{})\\,7)"
        for first in [0, 2]:
            make_noisy("in.apng", frames=4, options=f"-y -vf {hole.format(first)}")
            alpha = "-vf format=rgba,alphaextract,format=gray -f rawvideo -"
            for output in ["out.gif", "out.apng", "out.mkv"]:
                self.denoise("-y", "in.apng", output)
                self.assertTrue(ffmpeg(f"-i {output} {alpha}") == ffmpeg(f"-i in.apng {alpha}"))
            said = self.denoise("in.apng", "out.y4m", status=1).stderr
            self.assertRegex(said, rb"lose the transparency.*\.mkv with --codec ffv1 keeps it")
            self.assertFalse(Path("out.y4m").exists())
            self.assertIn(b"dropping the transparency",
                          self.denoise("--allow-loss", "in.apng", "-").stderr)

    def test_opaque_alpha_is_no_loss(self) -> None:
        make_noisy("in.mkv", options="-c:v ffv1 -pix_fmt yuva420p")
        self.assertEqual(self.denoise("-q", "in.mkv", "out.y4m").stderr, b"")


if __name__ == "__main__":
    main()
