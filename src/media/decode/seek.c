#include "src/media/decode/seek.h"

#include <inttypes.h>

#include "src/media/decode/decode.h"
#include "src/media/decode/key_finder.h"
#include "src/media/demux/demux.h"

static int jump(Input *input, int64_t pts, int64_t number, bool moved)
{
    report(MEDIA_DEBUG, input->name, "decoding from frame %" PRId64, number);
    input_jump(input, pts, number, moved);
    return 0;
}

/* In y4m and images, the time tells the number. */
static int seek_by_number(Input *input, int64_t pts, int frames)
{
    const int64_t period = input->y4m.pool ? 1 : input->images.duration;
    const int64_t number = FFMIN(pts, input->video->duration) / period - frames;
    if (number <= 0)
        return 0;
    if (input->y4m.pool) {
        const int ret = y4m_seek(&input->y4m, number);
        if (ret <= 0)
            return ret;
    } else {
        input->images.images_read = number;
    }
    return jump(input, number * period, number, true);
}

int seek_before(Input *input, const MediaJob *job, int64_t pts, int frames)
{
    /* A pipe could not be opened again after INPUT_LOST. */
    if (!input->io->seekable || input->spool.name || pts <= input->first_frame->pts)
        return 0;
    if (input->y4m.pool || input->images.first)
        return input->video->duration > 0 ? seek_by_number(input, pts, frames) : 0;

    KeyFrame key;
    int ret = key_finder_find(&key, input, job, pts, frames);
    if (ret <= 0 || key.packets < input->packets_read)
        return FFMIN(ret, 0);
    const bool moved = key.seek_time != AV_NOPTS_VALUE;
    if (moved && demux_seek(input, input->video->index, key.seek_time, AVSEEK_FLAG_BACKWARD) < 0)
        return INPUT_LOST;
    return jump(input, key.pts, key.number, moved);
}
