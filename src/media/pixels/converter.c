#include "src/media/pixels/converter.h"

#include <string.h>

#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

#include "src/media/pixels/repack.h"

enum {
    FIXED_POINT_ONE = 1 << 16,
    SCALER_FLAGS =
        SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP | SWS_FULL_CHR_H_INT | SWS_BITEXACT,
    MAX_PLANES = 4,
    LUMA_STEP = 256, /* swscale's unit for the position of chroma */
};

int converter_open(Converter *converter, const PictureFormat *target)
{
    return frame_pool_open(&converter->target, target);
}

static void free_scalers(Converter *converter)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(converter->scalers); i++) {
        sws_freeContext(converter->scalers[i]);
        converter->scalers[i] = NULL;
    }
}

void converter_close(Converter *converter)
{
    free_scalers(converter);
    frame_pool_close(&converter->target);
}

static bool is_full_range(const PictureFormat *picture)
{
    return picture->range == AVCOL_RANGE_JPEG || pixels_model(picture->format) == PIXELS_RGB;
}

/* An untagged picture is taken to have the matrix of the one that it is converted to or from. */
static const int *coefficients(const PictureFormat *picture, const PictureFormat *other)
{
    const bool tagged =
        pixels_model(picture->format) == PIXELS_YUV && picture->matrix != AVCOL_SPC_UNSPECIFIED;
    return sws_getCoefficients(pixels_matrix(tagged ? picture : other));
}

static bool same_colours(const PictureFormat *a, const PictureFormat *b)
{
    const bool both_yuv =
        pixels_model(a->format) == PIXELS_YUV && pixels_model(b->format) == PIXELS_YUV;
    return is_full_range(a) == is_full_range(b) &&
           (!both_yuv || !memcmp(coefficients(a, b), coefficients(b, a), sizeof(int[4])));
}

static bool splits_into_fields(const PictureFormat *picture)
{
    return picture->height % (2 << av_pix_fmt_desc_get(picture->format)->log2_chroma_h) == 0;
}

static int chroma_x(const PictureFormat *picture, enum AVChromaLocation siting)
{
    const int span = (1 << av_pix_fmt_desc_get(picture->format)->log2_chroma_w) - 1;
    const bool centred = siting == AVCHROMA_LOC_CENTER || siting == AVCHROMA_LOC_TOP ||
                         siting == AVCHROMA_LOC_BOTTOM ||
                         (siting == AVCHROMA_LOC_UNSPECIFIED && is_full_range(picture));
    return centred ? span * LUMA_STEP / 2 : 0;
}

static int chroma_y(const PictureFormat *picture, enum AVChromaLocation siting, int field,
                    int fields)
{
    const int span = (1 << av_pix_fmt_desc_get(picture->format)->log2_chroma_h) - 1;
    if (fields == 2) /* a quarter of the way down in the top field, three in the bottom one */
        return span * LUMA_STEP * (1 + 2 * field) / 4;
    return siting == AVCHROMA_LOC_TOPLEFT || siting == AVCHROMA_LOC_TOP ? 0 : span * LUMA_STEP / 2;
}

static int open_scaler(Converter *converter, enum AVChromaLocation siting, int field, int fields)
{
    const PictureFormat *from = &converter->source, *to = &converter->target.picture;
    const struct {
        const char *name;
        int value;
    } settings[] = {
        {"sws_flags", SCALER_FLAGS},
        {"srcw", from->width},
        {"srch", from->height / fields},
        {"src_format", from->format},
        {"src_range", is_full_range(from)},
        {"src_h_chr_pos", chroma_x(from, siting)},
        {"src_v_chr_pos", chroma_y(from, siting, field, fields)},
        {"dstw", to->width},
        {"dsth", to->height / fields},
        {"dst_format", to->format},
        {"dst_range", is_full_range(to)},
        {"dst_h_chr_pos", chroma_x(to, siting)},
        {"dst_v_chr_pos", chroma_y(to, siting, field, fields)},
    };
    struct SwsContext *scaler = converter->scalers[field] = sws_alloc_context();
    int ret = scaler ? 0 : AVERROR(ENOMEM);
    for (size_t i = 0; ret >= 0 && i < FF_ARRAY_ELEMS(settings); i++)
        ret = av_opt_set_int(scaler, settings[i].name, settings[i].value, 0);
    if (ret < 0 || (ret = sws_init_context(scaler, NULL, NULL)) < 0)
        return ret;

    /* Some versions return -1 for YUV on both sides, having done what was asked. */
    (void)sws_setColorspaceDetails(scaler, coefficients(from, to), is_full_range(from),
                                   coefficients(to, from), is_full_range(to), 0, FIXED_POINT_ONE,
                                   FIXED_POINT_ONE);
    return 0;
}

static int prepare_scalers(Converter *converter, const AVFrame *frame)
{
    const PictureFormat from = pixels_picture_of(frame);
    if (converter->scalers[0] && !memcmp(&from, &converter->source, sizeof(from)))
        return 0;

    free_scalers(converter);
    converter->source = from;
    const bool by_field = from.fields != AV_FIELD_PROGRESSIVE && splits_into_fields(&from) &&
                          splits_into_fields(&converter->target.picture);
    const int fields = by_field ? 2 : 1;
    int ret = 0;
    for (int field = 0; ret >= 0 && field < fields; field++)
        ret = open_scaler(converter, frame->chroma_location, field, fields);
    if (ret < 0)
        free_scalers(converter);
    return ret;
}

typedef struct Field {
    uint8_t *data[MAX_PLANES];
    int stride[MAX_PLANES];
} Field;

static Field field_of(const AVFrame *frame, int index, int fields)
{
    Field field;
    const int planes = av_pix_fmt_count_planes(frame->format); /* a palette may follow them */
    for (int i = 0; i < MAX_PLANES; i++) {
        field.data[i] = i < planes ? frame->data[i] + index * frame->linesize[i] : frame->data[i];
        field.stride[i] = fields * frame->linesize[i];
    }
    return field;
}

static int scale(Converter *converter, AVFrame *result, const AVFrame *frame)
{
    int ret = prepare_scalers(converter, frame);
    const int fields = converter->scalers[1] ? 2 : 1;
    for (int i = 0; ret >= 0 && i < fields; i++) {
        const Field from = field_of(frame, i, fields), to = field_of(result, i, fields);
        ret = sws_scale(converter->scalers[i], (const uint8_t *const *)from.data, from.stride, 0,
                        frame->height / fields, to.data, to.stride);
    }
    return ret;
}

int converter_apply(Converter *converter, AVFrame *frame)
{
    const PictureFormat from = pixels_picture_of(frame);
    const PictureFormat *to = &converter->target.picture;
    const bool same_samples =
        from.width == to->width && from.height == to->height && same_colours(&from, to);
    if (same_samples && from.format == to->format)
        return 0;

    AVFrame *result = av_frame_alloc();
    if (!result)
        return AVERROR(ENOMEM);
    int ret;
    if ((ret = av_frame_copy_props(result, frame)) >= 0 &&
        (ret = frame_pool_attach(&converter->target, result)) >= 0) {
        if (same_samples && repack_is_possible(from.format, to->format))
            ret = repack(result, frame);
        else
            ret = scale(converter, result, frame);
    }
    if (ret >= 0) {
        result->colorspace = to->matrix;
        result->color_range = to->range;
        av_frame_unref(frame);
        av_frame_move_ref(frame, result);
    }
    av_frame_free(&result);
    return ret < 0 ? ret : 0;
}

int converter_bring_to(Converter *converter, AVFrame *frame, const PictureFormat *target)
{
    int ret = 0;
    if (memcmp(&converter->target.picture, target, sizeof(*target)) != 0) {
        converter_close(converter);
        ret = converter_open(converter, target);
    }
    return ret < 0 ? ret : converter_apply(converter, frame);
}
