/* Looks things up in an MP4's header, and names the boxes that cannot be kept. */
#include "src/media/copiers/mp4.h"

#include <math.h>

Bytes box_at(Bytes boxes, const char *path)
{
    for (Bytes rest = {(const uint8_t *)path, strlen(path)}; rest.size;)
        boxes = tree_find(&tree_of_boxes, boxes, bytes_be(bytes_take(&rest, 5), 0, 4)).body;
    return boxes;
}

int64_t mp4_track_id(Bytes track)
{
    const Bytes header = box_at(track, "tkhd");
    return (int32_t)bytes_be(header, bytes_be(header, 0, 1) ? 20 : 12, 4);
}

Node mp4_sample_entry(Bytes track)
{
    Bytes entries = bytes_from(box_at(track, "mdia minf stbl stsd"), 8);
    Node entry = {0};
    box_next(&entries, &entry);
    return entry;
}

Bytes mp4_find_track(Bytes movie, int64_t id)
{
    for (Node box; box_next(&movie, &box);)
        if (box.id == BOX("trak") && mp4_track_id(box.body) == id)
            return box.body;
    return (Bytes){0};
}

Bytes mp4_find_layers(Bytes movie)
{
    Node box, layers = {0};
    while (!layers.id && box_next(&movie, &box))
        layers =
            tree_find(&tree_of_boxes, bytes_from(mp4_sample_entry(box.body).body, MP4_VIDEO_FIELDS),
                      BOX("lhvC"));
    return layers.whole;
}

static uint32_t handler_of(Bytes track)
{
    return bytes_be(box_at(track, "mdia hdlr"), 8, 4);
}

static double fraction_at(Bytes aperture, int index)
{
    const uint32_t denominator = bytes_be(aperture, 8 * index + 4, 4);
    return denominator ? (int32_t)bytes_be(aperture, 8 * index, 4) / (double)denominator : 0;
}

/* The clean aperture is a size, and the offset of its centre. */
static void crop_side(Bytes aperture, int axis, int size, int *before, int *after)
{
    const double kept = round(fraction_at(aperture, axis));
    const double start = floor((size - kept) / 2 + fraction_at(aperture, 2 + axis));
    if (kept >= 1 && start >= 0 && start + kept <= size) {
        *before = (int)start;
        *after = size - (int)(start + kept);
    }
}

static enum AVCodecID raw_sound_of(Node entry)
{
    static const enum AVCodecID codecs[][2] = {{AV_CODEC_ID_PCM_S16BE, AV_CODEC_ID_PCM_S16LE},
                                               {AV_CODEC_ID_PCM_S24BE, AV_CODEC_ID_PCM_S24LE},
                                               {AV_CODEC_ID_PCM_S32BE, AV_CODEC_ID_PCM_S32LE},
                                               {AV_CODEC_ID_PCM_F32BE, AV_CODEC_ID_PCM_F32LE},
                                               {AV_CODEC_ID_PCM_F64BE, AV_CODEC_ID_PCM_F64LE}};
    const Bytes format = box_at(bytes_from(entry.body, MP4_AUDIO_FIELDS), "pcmC");
    const uint64_t bits = bytes_be(format, 5, 1), little = bytes_be(format, 4, 1) & 1;
    if (entry.id == BOX("ipcm") && (bits == 16 || bits == 24 || bits == 32))
        return codecs[bits / 8 - 2][little];
    return entry.id == BOX("fpcm") && (bits == 32 || bits == 64) ? codecs[2 + bits / 32][little]
                                                                 : AV_CODEC_ID_NONE;
}

TrackFacts mp4_describe(const Original *original, int key, int width, int height)
{
    const Bytes track = mp4_find_track(buffer_bytes(&original->header), key);
    const uint32_t handler = handler_of(track);
    TrackFacts facts = {
        .type = code_is_among(handler, "vide auxv pict")        ? AVMEDIA_TYPE_VIDEO
                : handler == BOX("soun")                        ? AVMEDIA_TYPE_AUDIO
                : code_is_among(handler, "sbtl subt subp clcp") ? AVMEDIA_TYPE_SUBTITLE
                                                                : AVMEDIA_TYPE_DATA,
        /* Hints for streaming point into the old video's bytes. */
        .can_stand_in =
            bytes_be(box_at(track, "mdia minf stbl stsd"), 4, 4) == 1 && handler != BOX("hint"),
        .raw_sound = raw_sound_of(mp4_sample_entry(track)),
    };
    if (facts.type != AVMEDIA_TYPE_VIDEO)
        return facts;
    const Bytes boxes = bytes_from(mp4_sample_entry(track).body, MP4_VIDEO_FIELDS);
    facts.second_view = box_at(boxes, "lhvC").size || box_at(boxes, "mvcC").size;
    crop_side(box_at(boxes, "clap"), 0, width, &facts.crop.left, &facts.crop.right);
    crop_side(box_at(boxes, "clap"), 1, height, &facts.crop.top, &facts.crop.bottom);
    return facts;
}

static bool is_xmp(const Node *box)
{
    return box->id == BOX("XMP_") ||
           (box->id == BOX("uuid") && bytes_start_with(box->body, BYTES("\xbe\x7a\xcf\xcb")));
}

bool mp4_is_stale(const Node *box, const Remake *remake)
{
    /* A dashcam's index of positions, items at offsets, content credentials, and events. */
    if (code_is_among(box->id, "gps  emsg") ||
        (box->id == BOX("meta") && box_at(bytes_from(box->body, 4), "iloc").size) ||
        (box->id == BOX("uuid") && bytes_start_with(box->body, BYTES("\xd8\xfe\xc3\xd6"))))
        return true;
    if (!remake->cut)
        return false;
    /* GoPro's highlights, Samsung's slow motion, an editor's markers, and Sony's timecodes. */
    return code_is_among(box->id, "HMMT sefd") ||
           (box->id == BOX("GPMF") && bytes_contain(box->body, BYTES("HLMT"))) ||
           (is_xmp(box) && bytes_contain(box->body, BYTES("xmpDM:"))) ||
           (box->id == BOX("meta") && bytes_contain(box->body, BYTES("<LtcChange")));
}

void mp4_list_box(const Node *box, const Remake *remake, const char *known, Buffer *names)
{
    const bool spherical =
        box->id == BOX("uuid") && bytes_start_with(box->body, BYTES("\xff\xcc\x82\x63"));
    if (remake ? !mp4_is_stale(box, remake)
               : spherical || code_is_among(box->id, known) ||
                     code_is_among(box->id, "free skip wide"))
        return;
    char name[5] = "";
    for (int i = 0, length = 0; i < 4; i++) {
        const unsigned letter = box->id >> (24 - 8 * i) & 0xff;
        if (letter != ' ')
            name[length++] = letter > ' ' && letter < 0x7f ? (char)letter : '@';
    }
    buffer_list(names, is_xmp(box) ? "XMP" : name);
}

static void list_boxes(Bytes boxes, const Remake *remake, const char *known, Buffer *names)
{
    enum {
        LONGEST_LIST = 200
    };
    for (Node box; names->len < LONGEST_LIST && box_next(&boxes, &box);)
        mp4_list_box(&box, remake, known, names);
}

void mp4_list_movie(Bytes movie, const Remake *remake, Buffer *names)
{
    /* What libav turns into tags and chapters. */
    static const char known_user_data[] =
        "meta chpl name loci cprt desc FIRM HMMT keyw manu modl \251ART \251alb \251aut \251cmt "
        "\251com \251cpy \251day \251dir \251enc \251fmt \251gen \251inf \251mak \251mod \251nam "
        "\251prd \251src \251swr \251too \251url \251wrt \251xyz hnti hinf WLOC SelO AllF";
    list_boxes(movie, remake, "mvhd trak mvex udta meta iods", names);
    list_boxes(box_at(movie, "udta"), remake, known_user_data, names);
    for (Node track; box_next(&movie, &track);) {
        if (track.id != BOX("trak"))
            continue;
        list_boxes(track.body, remake, "tkhd edts mdia tref udta meta tapt load", names);
        list_boxes(box_at(track.body, "udta"), remake, known_user_data, names);
        if (handler_of(track.body) == BOX("vide"))
            list_boxes(bytes_from(mp4_sample_entry(track.body).body, MP4_VIDEO_FIELDS), remake,
                       MP4_CODING_BOXES " colr pasp clap chrm mdcv clli SmDm CoLL st3d sv3d dvcC "
                                        "dvvC dvwC",
                       names);
    }
}
