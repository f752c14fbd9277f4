/* Properties of the copiers and the riders, on files with random additions and random damage. */
#include <libavformat/avformat.h>
#include <libavutil/base64.h>

#include "src/media/copiers/matroska.h"
#include "src/media/copiers/mp4.h"
#include "src/media/riders/syntax.h"
#include "tests/media/remake.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

enum {
    MOST_MARKS = 64,
    MARK_SIZE = 12,
    UNKNOWN_ELEMENT = 0x4fff,
};

/* Random payloads that no library knows. Each starts with a mark that is found nowhere else. */
typedef struct Strangers {
    Random random;
    uint8_t payloads[MOST_MARKS][700];
    Bytes list[MOST_MARKS];
    int count;
} Strangers;

/* Most bytes are small, which the video codecs have to escape. */
static Bytes add_stranger(Strangers *strangers)
{
    ck_assert_int_lt(strangers->count, MOST_MARKS);
    uint8_t *payload = strangers->payloads[strangers->count];
    const int size = random_int(&strangers->random, MARK_SIZE, sizeof(strangers->payloads[0]));
    for (int i = 0; i < size; i++)
        payload[i] = random_int(&strangers->random, 0, i % 8 ? 3 : 255);
    (void)snprintf((char *)payload, MARK_SIZE, "stranger %c", 64 + strangers->count);
    return strangers->list[strangers->count++] = (Bytes){payload, size};
}

static int count_in(Bytes bytes, Bytes part)
{
    int count = 0;
    for (; bytes_contain(bytes, part); count++)
        bytes_take(&bytes, bytes_find(bytes, part) + 1);
    return count;
}

/* Copies a tree, and adds strangers to the nodes in which people's tools put theirs. */
static void copy_with_strangers(const TreeSyntax *syntax, Bytes nodes, Strangers *strangers,
                                Buffer *out)
{
    const bool mp4 = syntax == &tree_of_boxes;
    for (Node node; tree_next(syntax, &nodes, &node);) {
        const bool takes = mp4 ? code_is_among(node.id, "moov trak udta")
                               : IS_ONE_OF(node.id, MKV_INFO, MKV_TRACK, MKV_VIDEO);
        const size_t begun = syntax->begin(out, node.id);
        if (takes || IS_ONE_OF(node.id, MKV_SEGMENT, MKV_TRACKS))
            copy_with_strangers(syntax, node.body, strangers, out);
        else if (node.id != MKV_SEEK_HEAD) /* which would point astray */
            buffer_put(out, node.body);
        for (int left = takes ? random_int(&strangers->random, 1, 3) : 0; left; left--)
            tree_put(syntax, out, mp4 ? BOX("odd0") + left : UNKNOWN_ELEMENT,
                     add_stranger(strangers));
        syntax->end(out, begun);
    }
}

static void make_original(const Copier *copier, Strangers *strangers, Buffer *original)
{
    const TreeSyntax *syntax = copier == &copier_mp4 ? &tree_of_boxes : &tree_of_elements;
    Buffer plain;
    buffer_open(&plain);
    remake_plain_file(copier, &plain);
    copy_with_strangers(syntax, buffer_bytes(&plain), strangers, original);
    if (copier == &copier_mp4)
        tree_put(syntax, original, BOX("uuid"), add_stranger(strangers));
    buffer_close(&plain);
}

static int count_packets(const Buffer *file)
{
    const size_t size = 2 * (size_t)file->len + 32;
    char *url = av_malloc(size);
    const int start = snprintf(url, size, "data:a/b;base64,");
    av_base64_encode(url + start, (int)size - start, (const uint8_t *)file->str, (int)file->len);
    AVFormatContext *demuxer = avformat_alloc_context();
    AVPacket *packet = av_packet_alloc();
    demuxer->flags |= AVFMT_FLAG_NOPARSE;
    ck_assert_int_ge(avformat_open_input(&demuxer, url, NULL, NULL), 0);
    int count = 0;
    for (; av_read_frame(demuxer, packet) >= 0; av_packet_unref(packet))
        count += bytes_start_with((Bytes){packet->data, packet->size}, BYTES(REMAKE_SAMPLE));
    av_packet_free(&packet);
    avformat_close_input(&demuxer);
    av_free(url);
    return count;
}

START_TEST(unknown_nodes_move_once_and_the_packets_stay_readable)
{
    const Copier *copier = _i % 2 ? &copier_mp4 : &copier_matroska;
    const Remake same = {.same_kind = true,
                         .same_dialect = true,
                         .same_codec = true,
                         .same_colours = true,
                         .same_shape = true,
                         .end = INT64_MAX};
    Strangers strangers = {.random = random_seeded(_i)};
    Buffer original, remade;
    buffer_open(&original);
    buffer_open(&remade);
    make_original(copier, &strangers, &original);
    ck_assert(remake_file(copier, buffer_bytes(&original), same, &remade));
    ck_assert_int_ge(strangers.count, 4);
    for (int i = 0; i < strangers.count; i++)
        ck_assert_int_eq(count_in(buffer_bytes(&remade), strangers.list[i]), 1);
    ck_assert_int_eq(count_packets(&remade), 2);
    buffer_close(&original);
    buffer_close(&remade);
}
END_TEST

START_TEST(damaged_headers_give_bounded_results)
{
    Strangers strangers = {.random = random_seeded(_i)};
    Random *random = &strangers.random;
    Buffer file;
    buffer_open(&file);
    make_original(_i % 2 ? &copier_mp4 : &copier_matroska, &strangers, &file);
    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < 4; i++)
            file.str[random_int(random, 0, (int)file.len - 1)] =
                (char)(i % 2 ? random_int(random, 0, 255) : random_int(random, -1, 1));
        const size_t size = round % 4 ? file.len : (size_t)random_int(random, 0, (int)file.len);
        ck_assert_int_eq(LLVMFuzzerTestOneInput((const uint8_t *)file.str, size), 0);
    }
    buffer_close(&file);
}
END_TEST

static Bytes bare_picture(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_H264   ? BYTES("\0\0\0\1\x65picture")
           : codec == AV_CODEC_ID_HEVC ? BYTES("\0\0\0\1\x26\1picture")
                                       : BYTES("\x12\0\x32\7picture");
}

/* Each pass writes the payloads in another codec's syntax, and reads them back. */
START_TEST(registered_data_survives_any_chain_of_codecs)
{
    static const enum AVCodecID codecs[] = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_AV1};
    Strangers strangers = {.random = random_seeded(_i)};
    Riders first = {.codec = AV_CODEC_ID_VP9};
    buffer_open(&first.records);
    for (int left = random_int(&strangers.random, 1, 5); left; left--)
        records_add_t35(&first, add_stranger(&strangers));

    AVBufferRef *holder = NULL;
    AVPacket *packet = av_packet_alloc();
    for (int pass = 0; pass < 4; pass++, av_packet_unref(packet)) {
        const AVCodecParameters video = {.codec_id = codecs[random_int(&strangers.random, 0, 2)]};
        const Bytes picture = bare_picture(video.codec_id);
        ck_assert_int_eq(av_new_packet(packet, (int)picture.size), 0);
        memcpy(packet->data, picture.data, picture.size);
        const Riders *riders = holder ? riders_in(holder) : &first;
        ck_assert_int_eq(riders_insert(packet, video.codec_id, riders, RIDER_REGISTERED), 0);
        ck_assert_mem_eq(packet->data + packet->size - 7, "picture", 7);
        av_buffer_unref(&holder);
        holder = riders_extract(&video, packet, false);
        ck_assert(
            bytes_equal(buffer_bytes(&riders_in(holder)->records), buffer_bytes(&first.records)));
    }
    av_packet_free(&packet);
    av_buffer_unref(&holder);
    buffer_close(&first.records);
}
END_TEST

/* A JPEG or PNG file whose picture is this text, and whose labels are strangers. */
static void put_image(Buffer *out, bool jpeg, Bytes picture, const Strangers *labels)
{
    buffer_put(out, jpeg ? BYTES("\xff\xd8") : BYTES("\x89PNG\r\n\x1a\n\0\0\0\0IHDRcrc!"));
    for (int i = 0; i < labels->count; i++) {
        buffer_put_be(
            out, 4, jpeg ? (0xffe3U + i) << 16 | (labels->list[i].size + 2) : labels->list[i].size);
        buffer_put(out, jpeg ? BYTES("") : BYTES("prVt"));
        buffer_put(out, labels->list[i]);
        buffer_put(out, jpeg ? BYTES("") : BYTES("crc!"));
    }
    buffer_put(out, jpeg ? BYTES("\xff\xda\0\2") : BYTES("\0\0\0\3IDAT"));
    buffer_put(out, picture);
    buffer_put(out, jpeg ? BYTES("\xff\xd9") : BYTES("crc!\0\0\0\0IENDcrc!"));
}

START_TEST(an_image_gets_the_old_labels_and_the_new_picture)
{
    const bool jpeg = _i % 2;
    static const Strangers none;
    Strangers labels = {.random = random_seeded(_i)};
    for (int left = random_int(&labels.random, 1, 8); left; left--)
        add_stranger(&labels);
    Buffer source, made, expected, found;
    Buffer *const all[] = {&source, &made, &expected, &found};
    for (int i = 0; i < 4; i++)
        buffer_open(all[i]);
    put_image(&source, jpeg, BYTES("old"), &labels);
    put_image(&made, jpeg, BYTES("new"), &none);
    put_image(&expected, jpeg, BYTES("new"), &labels);
    remake_packet(jpeg ? AV_CODEC_ID_MJPEG : AV_CODEC_ID_PNG, buffer_bytes(&source),
                  buffer_bytes(&made), &found);
    ck_assert(bytes_equal(buffer_bytes(&found), buffer_bytes(&expected)));
    for (int i = 0; i < 4; i++)
        buffer_close(all[i]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    av_log_set_level(AV_LOG_QUIET);
    tcase_add_loop_test(tests, unknown_nodes_move_once_and_the_packets_stay_readable, 0, 40);
    tcase_add_loop_test(tests, damaged_headers_give_bounded_results, 0, 20);
    tcase_add_loop_test(tests, registered_data_survives_any_chain_of_codecs, 0, 40);
    tcase_add_loop_test(tests, an_image_gets_the_old_labels_and_the_new_picture, 0, 20);
    return NULL;
}
