#include "src/media/exif.h"

#include <string.h>

#include <libavutil/intreadwrite.h>

#include "src/media/compat.h"

enum {
    UPRIGHT = 1,
    MARKER_SIZE = 2,
    JFIF_MARKER = 0xffe0,
};

bool exif_holds_orientation(const AVOutputFormat *container, const AVStream *stream)
{
    return stream->codecpar->codec_id == AV_CODEC_ID_MJPEG &&
           !strcmp(container->name, "image2pipe");
}

static uint8_t orientation_of(const AVStream *stream)
{
    /* By whether the axes are swapped, and then whether each of them is reversed. */
    static const uint8_t orientations[2][2][2] = {{{1, 4}, {2, 3}}, {{5, 6}, {8, 7}}};

    const AVPacketSideData *data = compat_find_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX);
    if (!data || data->size < sizeof(int32_t[9]))
        return UPRIGHT;
    const int32_t *matrix = (const int32_t *)data->data;
    const bool swapped = !matrix[0];
    return orientations[swapped][matrix[swapped] < 0][matrix[4 - swapped] < 0];
}

int exif_add_orientation(const AVOutputFormat *container, const AVStream *stream, AVPacket *image)
{
    if (!exif_holds_orientation(container, stream) || orientation_of(stream) == UPRIGHT)
        return 0;
    // clang-format off
    const uint8_t segment[] = {
        0xff, 0xe1, 0, 34, 'E', 'x', 'i', 'f', 0, 0,
        'M', 'M', 0, 42, 0, 0, 0, 8,                          /* big-endian TIFF */
        0, 1,                                                 /* one tag */
        1, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation_of(stream), 0, 0,
        0, 0, 0, 0,                                           /* no further directory */
    };
    // clang-format on

    /* It follows the start marker, and the JFIF segment if there is one. */
    const int size = image->size;
    int place = MARKER_SIZE;
    if (size >= 3 * MARKER_SIZE && AV_RB16(image->data + place) == JFIF_MARKER)
        place += MARKER_SIZE + AV_RB16(image->data + place + MARKER_SIZE);
    if (place > size)
        return AVERROR_INVALIDDATA;

    const int ret = av_grow_packet(image, sizeof(segment));
    if (ret < 0)
        return ret;
    memmove(image->data + place + sizeof(segment), image->data + place, size - place);
    memcpy(image->data + place, segment, sizeof(segment));
    return 0;
}
