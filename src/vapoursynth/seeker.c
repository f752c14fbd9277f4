#include "src/vapoursynth/seeker.h"

#include <string.h>

enum {
    LEAST_REACH = 32,
    IDLE_FRAMES = 500, /* after which starting a stream again adds little to the time */
};

bool seeker_open(Seeker *seeker, Instance *instance, int host_threads)
{
    *seeker = (Seeker){.instance = instance, .reach = LEAST_REACH + 2 * host_threads};
    seeker->results = frame_cache_create(instance->vs, seeker->reach);
    return seeker->results || instance_check(instance, AVD_ERROR_MEMORY);
}

static void close_streams_from(Seeker *seeker, int first)
{
    for (int i = first; i < SEEKER_STREAMS; i++)
        stream_close(&seeker->streams[i]);
}

void seeker_close(Seeker *seeker)
{
    close_streams_from(seeker, 0);
    frame_cache_destroy(&seeker->results);
}

/* The stream that is soonest at the frame, or -1 if starting one is quicker. */
static int nearest_stream(const Seeker *seeker, int number)
{
    int nearest = -1, least = seeker->reach;
    for (int i = 0; i < SEEKER_STREAMS; i++) {
        const int distance = number - seeker->streams[i].next_result;
        if (seeker->streams[i].instance && distance >= 0 && distance < least) {
            nearest = i;
            least = distance;
        }
    }
    return nearest;
}

static void bring_to_front(Seeker *seeker, int index)
{
    const Stream stream = seeker->streams[index];
    memmove(seeker->streams + 1, seeker->streams, index * sizeof(Stream));
    seeker->streams[0] = stream;
    if (index)
        seeker->run = 0;
}

/* A reader who is going backwards will want the frames before this one next. */
static int starting_point(const Seeker *seeker, int number)
{
    const int stretch = seeker->reach / 2;
    if (number <= stretch)
        return 0;
    return frame_cache_has(seeker->results, number, stretch) ? number - stretch : number;
}

static bool choose_stream(Seeker *seeker, int number)
{
    const int nearest = nearest_stream(seeker, number);
    bring_to_front(seeker, nearest >= 0 ? nearest : SEEKER_STREAMS - 1);
    if (nearest >= 0)
        return true;
    stream_close(seeker->streams);
    return stream_open(seeker->streams, seeker->instance, starting_point(seeker, number));
}

Outcome seeker_get(Seeker *seeker, int number, FrameCache *sources, const VSFrame **result)
{
    if ((*result = frame_cache_get(seeker->results, number)))
        return OUTCOME_FRAME;
    if (!choose_stream(seeker, number))
        return OUTCOME_FAILED;

    Stream *stream = seeker->streams;
    while (stream->next_result <= number) {
        const VSFrame *frame;
        const Outcome outcome = stream_next(stream, sources, &frame);
        if (outcome == OUTCOME_FAILED)
            close_streams_from(seeker, 1); /* they may have the memory that it lacked */
        if (outcome != OUTCOME_FRAME)
            return outcome;
        frame_cache_put(seeker->results, stream->next_result - 1, frame);
        if (++seeker->run == IDLE_FRAMES)
            close_streams_from(seeker, 1);
    }
    *result = frame_cache_get(seeker->results, number);
    return OUTCOME_FRAME;
}
