/* What can be told of an input without denoising it. */
#include <libavutil/avstring.h>

#include "src/media/decode/decode.h"
#include "src/media/decode/range.h"
#include "src/media/demux/damage.h"
#include "src/media/demux/demux.h"

bool media_is_named_like_video(const char *name)
{
    const char *container = media_container_for(name);
    return container && !av_match_name(container, "image2,gif,apng,webp,avif,ico,fits");
}

/* libav takes text for video too, and a photograph for a video of one frame. */
static bool moves(const Input *input)
{
    const char *codec = avcodec_get_name(input->video->codecpar->codec_id);
    const char *format = input->demuxer->iformat->name;
    if (av_match_name(codec, "ansi,bintext,xbin,idf,gif,apng") || strstr(format, "_pipe") ||
        av_match_name(format, "image2,ico"))
        return false;
    return media_is_named_like_video(input->name) || input_estimate_frames(input) > 1;
}

bool media_is_video(const MediaFile *file, double *pixels)
{
    Input input = {0};
    HeldError error = {0};
    report_hold(&error);
    const bool opens =
        demux_open(&input, &(MediaJob){.input = *file}) >= 0 && input.demuxer && input.video;
    report_hold(NULL);
    input_forget_complaints();
    /* One that cannot be read has to fail, and not to be passed over in silence. */
    const bool is_sound_or_text = input.demuxer && input.demuxer->nb_streams && !input.video;
    const bool video =
        opens ? moves(&input) : !is_sound_or_text && media_is_named_like_video(file->name);
    *pixels = opens ? (double)input_estimate_frames(&input) * input.video->codecpar->width *
                          input.video->codecpar->height
                    : 0;
    input_close(&input);
    return video;
}

/* Returns the number of frames. */
static int64_t read_through(Input *input, const MediaRange *wanted, AVFrame *frame,
                            AVPacket *packet)
{
    Range range = {0};
    int64_t frames = 0;
    int ret = range_open(&range, input, wanted);
    while (ret >= 0 && !range.over && (ret = input_read(input, frame, packet)) >= 0) {
        frames += ret == INPUT_FRAME && frame->pts >= range.from && range_take_frame(&range, frame);
        av_frame_unref(frame);
        av_packet_unref(packet);
    }
    range_close(&range);
    return frames;
}

bool media_is_damaged(const MediaJob *job)
{
    Input input = {0};
    AVFrame *frame = av_frame_alloc();
    AVPacket *packet = av_packet_alloc();
    HeldError error = {0};
    report_hold(&error);
    const bool opens = frame && packet && input_open(&input, job) >= 0;
    const int64_t frames = opens ? read_through(&input, &job->range, frame, packet) : 0;
    report_hold(NULL);
    const bool damaged = opens && damage_conclude(job, &input.damage, frames) == MEDIA_SALVAGED;
    input_close(&input);
    av_packet_free(&packet);
    av_frame_free(&frame);
    return damaged;
}
