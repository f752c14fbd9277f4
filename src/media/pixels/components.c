#include "src/media/pixels/components.h"

#include <math.h>
#include <string.h>

#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>

#include "base/common.h"

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_LEAST_EXPONENT = -24, /* of the last bit of the smallest numbers */
};

/* Where a row's samples are. */
typedef struct Samples {
    uint8_t *first;
    int count, step, bytes, shift;
    uint32_t mask;
    bool big_endian, floating;
} Samples;

bool components_are_accessible(enum AVPixelFormat format)
{
    const uint64_t obstacles = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM |
                               AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_HWACCEL;
    /* That one's luma is not evenly spaced, whatever its descriptor says. */
    return !(av_pix_fmt_desc_get(format)->flags & obstacles) && format != AV_PIX_FMT_UYYVYY411;
}

bool components_are_rgb(const AVPixFmtDescriptor *layout)
{
    return layout->flags & AV_PIX_FMT_FLAG_RGB || !strncmp(layout->name, "xyz", 3);
}

int components_of_colour(const AVPixFmtDescriptor *layout)
{
    return layout->nb_components >= 3 ? 3 : 1;
}

bool component_is_chroma(const AVPixFmtDescriptor *layout, int component)
{
    return component > 0 && component < components_of_colour(layout) && !components_are_rgb(layout);
}

int component_width(const AVFrame *frame, int component)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    return AV_CEIL_RSHIFT(frame->width,
                          component_is_chroma(layout, component) ? layout->log2_chroma_w : 0);
}

int component_height(const AVFrame *frame, int component)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    return AV_CEIL_RSHIFT(frame->height,
                          component_is_chroma(layout, component) ? layout->log2_chroma_h : 0);
}

static Samples samples_of(const AVFrame *frame, int component, int y)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *field = &layout->comp[component];
    const int bits = field->shift + field->depth;
    const bool big_endian = layout->flags & AV_PIX_FMT_FLAG_BE;
    /* Descriptors place a field of a big-endian word's low byte at the word's start. */
    const int offset = field->offset + (big_endian && bits <= 8);
    return (Samples){
        .first = frame->data[field->plane] + (ptrdiff_t)y * frame->linesize[field->plane] + offset,
        .count = component_width(frame, component),
        .step = field->step,
        .bytes = bits <= 8    ? 1
                 : bits <= 16 ? 2
                              : 4,
        .shift = field->shift,
        .mask = UINT32_MAX >> (32 - field->depth),
        .big_endian = big_endian,
        .floating = layout->flags & AV_PIX_FMT_FLAG_FLOAT,
    };
}

static inline uint32_t load(const Samples *samples, const uint8_t *at)
{
    if (samples->bytes == 1)
        return *at;
    if (samples->bytes == 2)
        return samples->big_endian ? AV_RB16(at) : AV_RL16(at);
    return samples->big_endian ? AV_RB32(at) : AV_RL32(at);
}

static inline void store(const Samples *samples, uint8_t *at, uint32_t word)
{
    if (samples->bytes == 1)
        *at = word;
    else if (samples->bytes == 2 && samples->big_endian)
        AV_WB16(at, word);
    else if (samples->bytes == 2)
        AV_WL16(at, word);
    else if (samples->big_endian)
        AV_WB32(at, word);
    else
        AV_WL32(at, word);
}

static float from_half(uint32_t half)
{
    const int size = (int)(half & ~HALF_SIGN);
    const int doublings = FFMAX((size >> HALF_FRACTION_BITS) - 1, 0);
    const float value = size > HALF_INFINITY ? NAN
                        : size == HALF_INFINITY
                            ? INFINITY
                            : ldexpf((float)(size - (doublings << HALF_FRACTION_BITS)),
                                     HALF_LEAST_EXPONENT + doublings);
    return half & HALF_SIGN ? -value : value;
}

static uint32_t to_half(float value)
{
    if (isnan(value))
        return HALF_NAN;
    const float size = av_clipf(fabsf(value), 0, 0x1p16f);
    const int doublings =
        size > 0 ? FFMAX(ilogbf(size) - HALF_FRACTION_BITS - HALF_LEAST_EXPONENT, 0) : 0;
    const long units = lrintf(ldexpf(size, -HALF_LEAST_EXPONENT - doublings));
    return (signbit(value) ? HALF_SIGN : 0) | ((doublings << HALF_FRACTION_BITS) + units);
}

static ALWAYS_INLINE void read_integers(float *row, Samples samples)
{
    const uint8_t *at = samples.first;
    for (int x = 0; x < samples.count; x++, at += samples.step)
        row[x] = (float)(load(&samples, at) >> samples.shift & samples.mask);
}

static ALWAYS_INLINE void write_integers(Samples samples, const float *row)
{
    uint8_t *at = samples.first;
    for (int x = 0; x < samples.count; x++, at += samples.step) {
        const float value = fmax2(row[x], 0); /* also for NaN */
        const uint32_t code = samples.bytes <= 2 ? (uint32_t)(int)fmin2(value, (float)samples.mask)
                              : value < (float)samples.mask ? (uint32_t)value
                                                            : samples.mask;
        const uint32_t others = load(&samples, at) & ~(samples.mask << samples.shift);
        store(&samples, at, others | code << samples.shift);
    }
}

/* Spelling out what is known of the common layouts gets them loops of their own. */
static ALWAYS_INLINE Samples as_bytes(Samples samples, int step)
{
    return (Samples){samples.first, samples.count, step, .bytes = 1, .mask = UINT8_MAX};
}

static ALWAYS_INLINE Samples as_words(Samples samples)
{
    return (Samples){samples.first, samples.count, 2, .bytes = 2, .mask = (uint16_t)samples.mask};
}

static bool are_bytes(const Samples *samples)
{
    return samples->bytes == 1 && samples->mask == UINT8_MAX;
}

static bool are_words(const Samples *samples)
{
    return samples->bytes == 2 && samples->step == 2 && !samples->shift && !samples->big_endian;
}

void component_read(float *row, const AVFrame *frame, int component, int y)
{
    const Samples samples = samples_of(frame, component, y);
    const uint8_t *at = samples.first;
    if (samples.floating)
        for (int x = 0; x < samples.count; x++, at += samples.step)
            row[x] = samples.bytes == 2 ? from_half(load(&samples, at))
                                        : av_int2float(load(&samples, at));
    else if (are_bytes(&samples) && samples.step == 1)
        read_integers(row, as_bytes(samples, 1));
    else if (are_bytes(&samples))
        read_integers(row, as_bytes(samples, samples.step));
    else if (are_words(&samples))
        read_integers(row, as_words(samples));
    else
        read_integers(row, samples);
}

void component_write(AVFrame *frame, int component, int y, const float *row)
{
    const Samples samples = samples_of(frame, component, y);
    uint8_t *at = samples.first;
    if (samples.floating)
        for (int x = 0; x < samples.count; x++, at += samples.step)
            store(&samples, at, samples.bytes == 2 ? to_half(row[x]) : av_float2int(row[x]));
    else if (are_bytes(&samples) && samples.step == 1)
        write_integers(as_bytes(samples, 1), row);
    else if (are_bytes(&samples))
        write_integers(as_bytes(samples, samples.step), row);
    else if (are_words(&samples))
        write_integers(as_words(samples), row);
    else
        write_integers(samples, row);
}

static ALWAYS_INLINE void copy_codes(Samples to, Samples from)
{
    for (int x = 0; x < to.count; x++, to.first += to.step, from.first += from.step) {
        const uint32_t others = load(&to, to.first) & ~(to.mask << to.shift);
        store(&to, to.first,
              others | (load(&from, from.first) >> from.shift & from.mask) << to.shift);
    }
}

static bool are_little_words(const Samples *samples)
{
    return samples->bytes == 2 && !samples->big_endian;
}

static ALWAYS_INLINE Samples as_little_words(Samples samples)
{
    return (Samples){samples.first, samples.count,       samples.step, 2,
                     samples.shift, .mask = samples.mask};
}

void component_copy(AVFrame *to, int component, const AVFrame *from, int source, int y)
{
    const Samples out = samples_of(to, component, y), in = samples_of(from, source, y);
    if (are_bytes(&out) && are_bytes(&in) && out.step == 1 && in.step == 1)
        memcpy(out.first, in.first, out.count);
    else if (are_bytes(&out) && are_bytes(&in))
        copy_codes(as_bytes(out, out.step), as_bytes(in, in.step));
    else if (are_little_words(&out) && are_little_words(&in))
        copy_codes(as_little_words(out), as_little_words(in));
    else
        copy_codes(out, in);
}
