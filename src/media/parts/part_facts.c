#include "src/media/parts/part_facts.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/pixdesc.h>

typedef struct Number {
    const char *key;
    size_t offset, size;
} Number;

// clang-format off
#define NUMBER(type, key, member) {key, offsetof(type, member), sizeof(((type *)0)->member)}
// clang-format on

static const Number part_numbers[] = {
    NUMBER(PartFacts, "index", place.index),
    NUMBER(PartFacts, "count", place.count),
    NUMBER(PartFacts, "from", place.from),
    NUMBER(PartFacts, "until", place.until),
    NUMBER(PartFacts, "first_frame", first_frame),
    NUMBER(PartFacts, "frames", frames),
    NUMBER(PartFacts, "delay", delay),
    NUMBER(PartFacts, "rate_num", video.rate.num),
    NUMBER(PartFacts, "rate_den", video.rate.den),
    NUMBER(PartFacts, "repeats", repeats),
    NUMBER(PartFacts, "revision", revision),
    NUMBER(PartFacts, "treatments", video.treatments),
};

static const Number codec_numbers[] = {
    NUMBER(AVCodecParameters, "width", width),
    NUMBER(AVCodecParameters, "height", height),
    NUMBER(AVCodecParameters, "tag", codec_tag),
    NUMBER(AVCodecParameters, "profile", profile),
    NUMBER(AVCodecParameters, "level", level),
    NUMBER(AVCodecParameters, "bit_rate", bit_rate),
    NUMBER(AVCodecParameters, "coded_bits", bits_per_coded_sample),
    NUMBER(AVCodecParameters, "raw_bits", bits_per_raw_sample),
    NUMBER(AVCodecParameters, "reordered", video_delay),
    NUMBER(AVCodecParameters, "fields", field_order),
    NUMBER(AVCodecParameters, "range", color_range),
    NUMBER(AVCodecParameters, "matrix", color_space),
    NUMBER(AVCodecParameters, "primaries", color_primaries),
    NUMBER(AVCodecParameters, "transfer", color_trc),
    NUMBER(AVCodecParameters, "siting", chroma_location),
    NUMBER(AVCodecParameters, "aspect_num", sample_aspect_ratio.num),
    NUMBER(AVCodecParameters, "aspect_den", sample_aspect_ratio.den),
};

#define FOR_EACH(number, table)                                                                    \
    for (const Number *(number) = (table); (number) < (table) + FF_ARRAY_ELEMS(table); (number)++)

static int64_t load(const void *object, const Number *number)
{
    const void *member = (const char *)object + number->offset;
    return number->size == sizeof(int64_t) ? *(const int64_t *)member : *(const int *)member;
}

static void store(void *object, const Number *number, int64_t value)
{
    void *member = (char *)object + number->offset;
    if (number->size == sizeof(int64_t))
        *(int64_t *)member = value;
    else
        *(int *)member = (int)value;
}

void part_facts_free(PartFacts *facts)
{
    part_identity_free(&facts->identity);
    avcodec_parameters_free(&facts->video.parameters);
    av_packet_free(&facts->video.sample);
    av_packet_free(&facts->prints);
}

int part_facts_write(PartFile *part, const PartFacts *facts, const Fingerprints *prints)
{
    const AVCodecParameters *codec = facts->video.parameters;
    const char *const texts[][2] = {
        {"program", avd_version()},
        {"input", facts->identity.input},
        {"settings", facts->identity.settings},
        {"damage", facts->damage.text},
        {"codec", avcodec_get_name(codec->codec_id)},
        {"pixels", av_get_pix_fmt_name(codec->format)},
    };
    AVBPrint out;
    av_bprint_init(&out, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(texts); i++)
        av_bprintf(&out, "%s=%s%c", texts[i][0], texts[i][1], '\0');
    FOR_EACH (number, part_numbers)
        av_bprintf(&out, "%s=%" PRId64 "%c", number->key, load(facts, number), '\0');
    FOR_EACH (number, codec_numbers)
        av_bprintf(&out, "%s=%" PRId64 "%c", number->key, load(codec, number), '\0');

    Buffer read;
    buffer_open(&read);
    fingerprints_store(prints, &read);

    const bool complete = av_bprint_is_complete(&out) && !buffer_error(&read);
    if (complete) {
        part_file_write(part, PART_PRINTS, (const uint8_t *)read.str, read.len);
        part_file_write(part, PART_EXTRADATA, codec->extradata, codec->extradata_size);
        part_file_write(part, PART_FACTS, (const uint8_t *)out.str, out.len);
    }
    av_bprint_finalize(&out, NULL);
    buffer_close(&read);
    return complete ? 0 : AVERROR(ENOMEM);
}

/* Empty if there is none. A packet's padding ends the last value. */
static const char *value_of(const AVPacket *record, const char *key)
{
    const char *end = (const char *)record->data + record->size, *rest;
    for (const char *at = (const char *)record->data; at < end; at += strlen(at) + 1)
        if (av_strstart(at, key, &rest) && *rest == '=')
            return rest + 1;
    return "";
}

static bool is_plausible(const PartFacts *facts)
{
    const AVCodecParameters *codec = facts->video.parameters;
    return codec->format != AV_PIX_FMT_NONE && codec->width > 0 && codec->height > 0 &&
           facts->video.rate.num > 0 && facts->video.rate.den > 0 && facts->frames >= 0 &&
           facts->frames <= INT_MAX && facts->delay >= 0 && facts->delay <= INT_MAX;
}

static int parse(PartFacts *facts, const AVPacket *record)
{
    AVCodecParameters *codec = facts->video.parameters;
    FOR_EACH (number, part_numbers)
        store(facts, number, strtoll(value_of(record, number->key), NULL, 10));
    FOR_EACH (number, codec_numbers)
        store(codec, number, strtoll(value_of(record, number->key), NULL, 10));

    const AVCodecDescriptor *known = avcodec_descriptor_get_by_name(value_of(record, "codec"));
    codec->codec_type = AVMEDIA_TYPE_VIDEO;
    codec->codec_id = known ? known->id : AV_CODEC_ID_NONE;
    codec->format = av_get_pix_fmt(value_of(record, "pixels"));
    av_strlcpy(facts->damage.text, value_of(record, "damage"), sizeof(facts->damage.text));

    PartIdentity *identity = &facts->identity;
    av_strlcpy(identity->input, value_of(record, "input"), sizeof(identity->input));
    av_free(identity->settings);
    return (identity->settings = av_strdup(value_of(record, "settings"))) ? 0 : AVERROR(ENOMEM);
}

static int take_extradata(AVCodecParameters *codec, const AVPacket *record)
{
    av_freep(&codec->extradata);
    codec->extradata_size = 0;
    if (!record->size)
        return 0;
    if (!(codec->extradata = av_memdup(record->data, record->size + AV_INPUT_BUFFER_PADDING_SIZE)))
        return AVERROR(ENOMEM);
    codec->extradata_size = record->size;
    return 0;
}

static int keep_first(AVPacket **kept, const AVPacket *record)
{
    return *kept || !record->size || (*kept = av_packet_clone(record)) ? 0 : AVERROR(ENOMEM);
}

int part_facts_read(PartFacts *facts, PartFile *part)
{
    AVPacket *record = av_packet_alloc();
    int ret =
        record && (facts->video.parameters = avcodec_parameters_alloc()) ? 0 : AVERROR(ENOMEM);
    int64_t frames = 0;
    while (ret >= 0 && (ret = part_file_read(part, record)) >= 0) {
        frames += ret == PART_FRAME;
        if (ret == PART_PACKET && (record->pts < 0 || record->pts >= frames))
            ret = PART_DAMAGED;
        else if (ret == PART_PACKET)
            ret = keep_first(&facts->video.sample, record);
        else if (ret == PART_PRINTS)
            ret = keep_first(&facts->prints, record);
        else if (ret == PART_EXTRADATA)
            ret = take_extradata(facts->video.parameters, record);
        else if (ret == PART_FACTS)
            ret = parse(facts, record);
    }
    av_packet_free(&record);
    if (ret != AVERROR_EOF)
        return ret;
    facts->version = (int)part->version;
    facts->revision = FFMAX(facts->revision, 1); /* format 1 came with the first */
    return is_plausible(facts) && facts->frames == frames ? 0 : PART_DAMAGED;
}

/* x265 ends its headers with a note of its options, which include the machine's processors. */
static size_t binding_size(const AVCodecParameters *codec)
{
    static const uint8_t note[] = {0, 0, 1, 0x4e, 1};
    const uint8_t *found = codec->codec_id == AV_CODEC_ID_HEVC && codec->extradata
                               ? memmem(codec->extradata, codec->extradata_size, note, sizeof(note))
                               : NULL;
    return found ? found - codec->extradata : codec->extradata_size;
}

bool part_facts_same_video(const PartFacts *one, const PartFacts *other)
{
    const AVCodecParameters *a = one->video.parameters, *b = other->video.parameters;
    FOR_EACH (number, codec_numbers)
        if (load(a, number) != load(b, number))
            return false;
    const size_t size = binding_size(a);
    return one->video.treatments == other->video.treatments && a->codec_id == b->codec_id &&
           a->format == b->format && size == binding_size(b) &&
           (!size || !memcmp(a->extradata, b->extradata, size));
}
