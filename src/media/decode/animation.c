#include "src/media/decode/animation.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

int animation_plays(const Input *input)
{
    const char *format = input->demuxer->iformat->name;
    if (!av_match_name(format, "gif,apng,webp_anim") || input->images.first)
        return ANIMATION_NONE;
    const bool gif = !strcmp(format, "gif"), png = !strcmp(format, "apng");
    const Bytes mark = gif ? BYTES("NETSCAPE2.0\3\1") : png ? BYTES("acTL") : BYTES("ANIM");

    Buffer start;
    buffer_open(&start);
    Bytes found = {0};
    if (file_view_read(&input->view, 0, FILE_VIEW_TAIL, &start) >= 0)
        found =
            bytes_from(buffer_bytes(&start), bytes_find(buffer_bytes(&start), mark) + mark.size);
    /* GIF counts the repeats after the first time. */
    const uint64_t count = png ? bytes_be(found, 4, 4) : bytes_le(found, gif ? 0 : 8, 2);
    const int plays = !found.size ? 1 : (int)FFMIN(count + (gif && count), UINT16_MAX);
    buffer_close(&start);
    return plays;
}

int animation_set_plays(const AVFormatContext *muxer, AVDictionary **options, const Input *input)
{
    const char *format = muxer->oformat->name;
    const int plays = av_match_name(format, "gif,apng,webp") ? animation_plays(input) : -1;
    if (plays < 0)
        return 0;
    if (!strcmp(format, "gif"))
        return av_dict_set_int(options, "loop", plays == 1 ? -1 : FFMAX(plays - 1, 0), 0);
    return av_dict_set_int(options, strcmp(format, "apng") ? "loop" : "plays", plays, 0);
}

int animation_set_last_delay(AVFormatContext *muxer, double seconds)
{
    const char *format = muxer->oformat->name;
    if (!av_match_name(format, "gif,apng") || seconds <= 0)
        return 0;
    const double delay = strcmp(format, "gif") ? seconds : round(100 * seconds);
    return av_opt_set_double(muxer->priv_data, "final_delay", FFMIN(delay, UINT16_MAX), 0);
}
