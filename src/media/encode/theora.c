#include "src/media/encode/theora.h"

#include <libavutil/pixdesc.h>

#include "src/media/common/bytes.h"

enum {
    LONGEST_RUN = 4129,
    TABLE_BITS = 17, /* choices of tables, for the vectors and coefficients that do not follow */
};

static int count_superblocks(int width, int height)
{
    return AV_CEIL_RSHIFT(width, 5) * AV_CEIL_RSHIFT(height, 5);
}

/* Says no for every superblock, in the code of section 7.2.1 of the specification. */
static void put_unset_flags(Bits *bits, int count)
{
    static const int starts[] = {1, 2, 4, 6, 10, 18, 34}, widths[] = {0, 1, 1, 2, 3, 4, 12};
    for (; count > 0; count -= LONGEST_RUN) {
        const int run = FFMIN(count, LONGEST_RUN);
        int code = 6;
        while (run < starts[code])
            code--;
        bits_put(bits, 1, 0);
        bits_put(bits, code, (1U << code) - 1);
        bits_put(bits, code < 6, 0);
        bits_put(bits, widths[code], run - starts[code]);
    }
}

int theora_fill_empty_packet(const AVCodecContext *encoder, AVPacket *packet)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(encoder->pix_fmt);
    const int width = FFALIGN(encoder->width, 16), height = FFALIGN(encoder->height, 16);
    const int count =
        count_superblocks(width, height) +
        2 * count_superblocks(width >> layout->log2_chroma_w, height >> layout->log2_chroma_h);
    const int ret = av_grow_packet(packet, 16 + 5 * (count / LONGEST_RUN));
    if (ret < 0)
        return ret;

    memset(packet->data, 0, packet->size);
    Bits bits = {packet->data, 0};
    bits_put(&bits, 9, 1 << 7);    /* a predicted frame with one quantizer */
    put_unset_flags(&bits, count); /* partly coded */
    put_unset_flags(&bits, count); /* fully coded */
    bits_put(&bits, 3, 7);         /* modes need no table */
    av_shrink_packet(packet, AV_CEIL_RSHIFT(bits.count + TABLE_BITS, 3));
    return 0;
}
