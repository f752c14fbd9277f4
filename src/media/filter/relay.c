#include "src/media/filter/relay.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/fifo.h>
#include <libavutil/imgutils.h>
#include <libavutil/mem.h>

#include "src/media/common/report.h"
#include "src/media/pixels/frame_pool.h"

/* Stretches double in length with each round, so that a short video has some for every device and a
 * long one spends little on context. All that are under way are held in memory. */
enum {
    SHORTEST_STRETCH = 8,
    WORTHWHILE_STRETCH = 32, /* whatever the memory */
    LONGEST_STRETCH = 256,
    MEMORY_SHARE = 4, /* one part in this many of the machine's, and at most */
    MOST_GIB_EACH = 2,
};

typedef struct Held {
    AVFrame *source, *result; /* there is a result once it is ready */
    avd_hints hints;
    avd_frame_info info;
} Held;

typedef struct Runner {
    Relay *relay;
    int index;
    pthread_t thread;
    int64_t from, until; /* its stretch */
    int64_t needs;       /* the frame that it reads next */
    int64_t done;
} Runner;

struct Relay {
    const MediaJob *job; /* each of its devices has a runner to itself */
    avd_denoiser *only;  /* with one device, which needs none of what follows */
    avd_format format;
    avd_settings settings;
    int before, after, longest;
    FramePool pool;
    Runner runners[MEDIA_MAX_DEVICES];
    int running;

    pthread_mutex_t lock; /* guards what follows, and the runners' places */
    pthread_cond_t changed;
    AVFifo *held;                   /* Held pointers, from `oldest` up to `sent` */
    int64_t oldest, received, sent; /* numbers in the whole video, as are the next two */
    int64_t unclaimed, end;
    int64_t stretches;
    bool finished;
    avd_status failure; /* AVD_END stops the runners too */
    char reason[256];
};

static void lock(Relay *relay)
{
    pthread_mutex_lock(&relay->lock);
}

static void unlock(Relay *relay)
{
    pthread_cond_broadcast(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
}

static void await_change(Relay *relay)
{
    pthread_cond_wait(&relay->changed, &relay->lock);
}

/* NULL if it has not been sent. */
static Held *held_at(const Relay *relay, int64_t number)
{
    Held *held;
    return av_fifo_peek(relay->held, &held, 1, number - relay->oldest) < 0 ? NULL : held;
}

static void drop_before(Relay *relay, int64_t number)
{
    Held *held;
    for (; relay->oldest < number && av_fifo_read(relay->held, &held, 1) >= 0; relay->oldest++) {
        av_frame_free(&held->source);
        av_frame_free(&held->result);
        av_free(held);
    }
}

/* The first round goes in order. After it, a faster device takes more. */
static bool claim_stretch(Runner *runner)
{
    Relay *relay = runner->relay;
    const int count = relay->job->device_count;
    lock(relay);
    while (!relay->failure && (relay->unclaimed >= FFMIN(relay->sent, relay->end) ||
                               (relay->stretches < count && relay->stretches != runner->index)))
        await_change(relay);
    const bool claimed = !relay->failure;
    if (claimed) {
        const int64_t round = relay->stretches++ / count;
        const int64_t length = (int64_t)SHORTEST_STRETCH << FFMIN(round, 16);
        runner->from = relay->unclaimed;
        runner->until = relay->unclaimed += FFMIN(length, relay->longest);
        runner->needs = FFMAX(runner->from - relay->before, relay->oldest);
    }
    unlock(relay);
    return claimed;
}

static avd_status give(avd_denoiser *denoiser, const avd_planes *frame, const avd_hints *hints,
                       bool comes_back)
{
    const avd_status status = avd_denoiser_hint(denoiser, hints);
    return status ? status : (comes_back ? avd_denoiser_send : avd_denoiser_prime)(denoiser, frame);
}

/* Gives the denoiser its next frame or the end. AVD_END if result `next` is not wanted. */
static avd_status feed(Runner *runner, avd_denoiser *denoiser, int64_t next)
{
    Relay *relay = runner->relay;
    lock(relay);
    while (!relay->failure && !relay->finished && runner->needs == relay->sent)
        await_change(relay);
    const bool over = relay->failure || next >= FFMIN(runner->until, relay->end);
    const Held *held = held_at(relay, runner->needs);
    pthread_mutex_unlock(&relay->lock);
    if (over)
        return AVD_END;

    if (!held)
        return avd_denoiser_finish(denoiser);
    const avd_planes planes = frame_planes(held->source);
    return give(denoiser, &planes, &held->hints, runner->needs >= runner->from);
}

static avd_status collect_one(Runner *runner, avd_denoiser *denoiser)
{
    Relay *relay = runner->relay;
    AVFrame *result = frame_pool_get(&relay->pool);
    if (!result)
        return AVD_ERROR_MEMORY;
    const avd_planes planes = frame_planes(result);
    avd_frame_info info = AVD_FRAME_INFO_INIT;
    const avd_status status = avd_denoiser_receive(denoiser, &planes, &info);
    if (status != AVD_OK) {
        av_frame_free(&result);
        return status;
    }
    runner->done++;
    lock(relay);
    Held *held = held_at(relay, info.number);
    held->result = result;
    held->info = info;
    unlock(relay);
    return AVD_OK;
}

static avd_status work_through(Runner *runner, avd_denoiser *denoiser)
{
    int64_t next = runner->from;
    avd_status status;
    while ((status = feed(runner, denoiser, next)) == AVD_OK) {
        while ((status = collect_one(runner, denoiser)) == AVD_OK)
            if (++next == runner->until)
                return AVD_END;
        if (status != AVD_AGAIN)
            break;
        lock(runner->relay);
        runner->needs++;
        unlock(runner->relay);
    }
    return status;
}

static void stop(Relay *relay, avd_status status, const char *reason)
{
    lock(relay);
    if (!relay->failure) {
        relay->failure = status;
        av_strlcpy(relay->reason, reason, sizeof(relay->reason));
    }
    unlock(relay);
}

const char *relay_reason(const Relay *relay)
{
    return !relay ? "" : relay->running ? relay->reason : avd_device_reason(relay->job->devices[0]);
}

static void *run(void *opaque)
{
    Runner *runner = opaque;
    Relay *relay = runner->relay;
    avd_device *device = relay->job->devices[runner->index];
    avd_denoiser *denoiser = NULL;
    while (claim_stretch(runner)) {
        avd_settings settings = relay->settings;
        settings.first_frame = runner->needs;
        avd_status status = denoiser
                                ? avd_denoiser_restart(denoiser, settings.first_frame)
                                : avd_denoiser_create(&denoiser, device, &relay->format, &settings);
        if (status == AVD_OK)
            status = work_through(runner, denoiser);
        if (status < 0)
            stop(relay, status, avd_device_reason(device));
    }
    avd_denoiser_destroy(&denoiser);
    return NULL;
}

static int longest_stretch(const Relay *relay)
{
    const int64_t machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const int64_t memory =
        FFMIN(machine / MEMORY_SHARE, (int64_t)relay->job->device_count * MOST_GIB_EACH << 30);
    const int64_t frames = memory / (int64_t)relay->pool.size - relay->before;
    /* Each is held as a source and as a result. */
    return (int)av_clip64(frames / 2 / relay->job->device_count, WORTHWHILE_STRETCH,
                          LONGEST_STRETCH);
}

static avd_status start_runners(Relay *relay)
{
    relay->oldest = relay->received = relay->sent = relay->unclaimed = relay->settings.first_frame;
    relay->held = av_fifo_alloc2(LONGEST_STRETCH, sizeof(Held *), AV_FIFO_FLAG_AUTO_GROW);
    if (!relay->held || frame_pool_open_planes(&relay->pool, &relay->format) < 0)
        return AVD_ERROR_MEMORY;
    const avd_status status = avd_settings_context(&relay->settings, &relay->before, &relay->after);
    if (status != AVD_OK)
        return status;
    relay->longest = longest_stretch(relay);

    for (; relay->running < relay->job->device_count; relay->running++) {
        Runner *runner = &relay->runners[relay->running];
        *runner = (Runner){.relay = relay, .index = relay->running};
        if (pthread_create(&runner->thread, NULL, run, runner))
            return AVD_ERROR_SYSTEM;
    }
    return AVD_OK;
}

avd_status relay_create(Relay **created, const MediaJob *job, const avd_format *format,
                        const avd_settings *settings, const avd_hints *first_hints,
                        avd_line_callback *explain)
{
    Relay *relay = *created = av_malloc(sizeof(*relay));
    if (!relay)
        return AVD_ERROR_MEMORY;
    *relay = (Relay){
        .job = job,
        .format = *format,
        .settings = *settings,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .end = INT64_MAX,
    };
    avd_status status = avd_denoiser_create(&relay->only, job->devices[0], format, settings);
    if (status == AVD_OK)
        status = avd_denoiser_hint(relay->only, first_hints);
    if (status == AVD_OK && explain)
        status = avd_denoiser_explain(relay->only, explain, NULL);
    if (status != AVD_OK || job->device_count == 1)
        return status;
    avd_denoiser_destroy(&relay->only);
    return start_runners(relay);
}

void relay_destroy(Relay **destroyed)
{
    Relay *relay = *destroyed;
    if (!relay)
        return;
    stop(relay, AVD_END, "");
    for (const Runner *runner = relay->runners; runner < relay->runners + relay->running;
         runner++) {
        pthread_join(runner->thread, NULL);
        report(MEDIA_DEBUG, NULL, "GPU %d of %d has denoised %" PRId64 " pictures",
               runner->index + 1, relay->running, runner->done);
    }
    if (relay->held)
        drop_before(relay, INT64_MAX);
    av_fifo_freep2(&relay->held);
    frame_pool_close(&relay->pool);
    avd_denoiser_destroy(&relay->only);
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    av_freep(destroyed);
}

static void copy_planes(const FramePool *pool, const avd_planes *to, const avd_planes *from)
{
    for (int p = 0; pool->sizes[p]; p++)
        av_image_copy_plane(to->data[p], (int)to->stride[p], from->data[p], (int)from->stride[p],
                            pool->linesizes[p], (int)(pool->sizes[p] / pool->linesizes[p]));
}

avd_status relay_send(Relay *relay, const avd_planes *frame, const avd_hints *hints,
                      bool comes_back)
{
    if (relay->only)
        return give(relay->only, frame, hints, comes_back);
    Held *held = av_mallocz(sizeof(*held));
    if (!held || !(held->source = frame_pool_get(&relay->pool))) {
        av_free(held);
        return AVD_ERROR_MEMORY;
    }
    const avd_planes copy = frame_planes(held->source);
    copy_planes(&relay->pool, &copy, frame);
    held->hints = *hints;

    lock(relay);
    const bool added = av_fifo_write(relay->held, &held, 1) >= 0;
    relay->sent += added;
    if (!comes_back)
        relay->received = relay->unclaimed = relay->sent;
    drop_before(relay, relay->received - relay->before);
    unlock(relay);
    if (added)
        return AVD_OK;
    av_frame_free(&held->source);
    av_free(held);
    return AVD_ERROR_MEMORY;
}

avd_status relay_finish(Relay *relay)
{
    if (relay->only)
        return avd_denoiser_finish(relay->only);
    lock(relay);
    relay->finished = true;
    unlock(relay);
    return AVD_OK;
}

void relay_end_here(Relay *relay)
{
    lock(relay);
    relay->end = relay->sent;
    unlock(relay);
}

/* Whether to send another frame, rather than to wait for the oldest result. */
static bool wants_frames(const Relay *relay)
{
    if (relay->finished)
        return false;
    const int64_t ahead = relay->received + (int64_t)relay->running * relay->longest;
    bool wanted = relay->sent < FFMIN(ahead, relay->end);
    for (const Runner *runner = relay->runners; runner < relay->runners + relay->running; runner++)
        wanted |= runner->from <= relay->received && relay->received < runner->until &&
                  runner->needs == relay->sent;
    return wanted;
}

static avd_status await_oldest(Relay *relay)
{
    for (;; await_change(relay)) {
        if (relay->failure)
            return relay->failure;
        if (relay->received == FFMIN(relay->sent, relay->end))
            return AVD_AGAIN;
        if (held_at(relay, relay->received)->result)
            return AVD_OK;
        if (wants_frames(relay))
            return AVD_AGAIN;
    }
}

avd_status relay_receive(Relay *relay, const avd_planes *frame, avd_frame_info *info)
{
    if (relay->only)
        return avd_denoiser_receive(relay->only, frame, info);
    lock(relay);
    const avd_status status = await_oldest(relay);
    Held *held = status == AVD_OK ? held_at(relay, relay->received++) : NULL;
    pthread_mutex_unlock(&relay->lock);
    if (!held)
        return status;

    const avd_planes result = frame_planes(held->result);
    copy_planes(&relay->pool, frame, &result);
    *info = held->info;
    av_frame_free(&held->result);
    return AVD_OK;
}
