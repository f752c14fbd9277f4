#include "src/media/filter/relay.h"

#include <inttypes.h>
#include <unistd.h>

#include <libavutil/common.h>
#include <libavutil/fifo.h>
#include <libavutil/mem.h>

#include "src/media/common/report.h"
#include "src/media/pixels/plane_pool.h"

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
    AVBufferRef *source, *result; /* there is a result once it is ready */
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
    DeviceSet *devices;
    avd_denoiser *only; /* with one device, which needs none of what follows */
    avd_format format;
    avd_settings settings;
    int before, after, longest;
    PlanePool pool;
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
        av_buffer_unref(&held->source);
        av_buffer_unref(&held->result);
        av_free(held);
    }
}

/* The first round goes in order. After it, a faster device takes more. */
static bool claim_stretch(Runner *runner)
{
    Relay *relay = runner->relay;
    const int count = relay->devices->count;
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

    SharedDevice *member = &relay->devices->members[runner->index];
    if (!held)
        return DEVICE_CALL(member, avd_denoiser_finish(denoiser));
    const avd_planes planes = plane_pool_planes(&relay->pool, held->source);
    return DEVICE_CALL(member, runner->needs < runner->from ? avd_denoiser_prime(denoiser, &planes)
                                                            : avd_denoiser_send(denoiser, &planes));
}

static avd_status collect_one(Runner *runner, avd_denoiser *denoiser)
{
    Relay *relay = runner->relay;
    AVBufferRef *result = av_buffer_pool_get(relay->pool.buffers);
    if (!result)
        return AVD_ERROR_MEMORY;
    const avd_planes planes = plane_pool_planes(&relay->pool, result);
    avd_frame_info info = AVD_FRAME_INFO_INIT;
    const avd_status status = DEVICE_CALL(&relay->devices->members[runner->index],
                                          avd_denoiser_receive(denoiser, &planes, &info));
    if (status != AVD_OK) {
        av_buffer_unref(&result);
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

static void destroy_on(SharedDevice *member, avd_denoiser **denoiser)
{
    device_set_enter(member);
    avd_denoiser_destroy(denoiser);
    device_set_leave(member, AVD_OK);
}

static void stop(Relay *relay, avd_status status)
{
    lock(relay);
    if (!relay->failure)
        relay->failure = status;
    unlock(relay);
}

static void *run(void *opaque)
{
    Runner *runner = opaque;
    Relay *relay = runner->relay;
    SharedDevice *member = &relay->devices->members[runner->index];
    while (claim_stretch(runner)) {
        avd_settings settings = relay->settings;
        settings.first_frame = runner->needs;
        avd_denoiser *denoiser;
        avd_status status = DEVICE_CALL(
            member, avd_denoiser_create(&denoiser, member->device, &relay->format, &settings));
        if (status == AVD_OK)
            status = work_through(runner, denoiser);
        destroy_on(member, &denoiser);
        if (status < 0)
            stop(relay, status);
    }
    return NULL;
}

static int longest_stretch(const Relay *relay)
{
    const int64_t machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const int64_t memory =
        FFMIN(machine / MEMORY_SHARE, (int64_t)relay->devices->count * MOST_GIB_EACH << 30);
    const int64_t frames = memory / (int64_t)relay->pool.size - relay->before;
    /* Each is held as a source and as a result. */
    return (int)av_clip64(frames / 2 / relay->devices->count, WORTHWHILE_STRETCH, LONGEST_STRETCH);
}

static avd_status start_runners(Relay *relay)
{
    relay->oldest = relay->received = relay->sent = relay->unclaimed = relay->settings.first_frame;
    relay->held = av_fifo_alloc2(LONGEST_STRETCH, sizeof(Held *), AV_FIFO_FLAG_AUTO_GROW);
    if (!relay->held || !plane_pool_open(&relay->pool, &relay->format))
        return AVD_ERROR_MEMORY;
    const avd_status status = avd_settings_context(&relay->settings, &relay->before, &relay->after);
    if (status != AVD_OK)
        return status;
    relay->longest = longest_stretch(relay);

    for (; relay->running < relay->devices->count; relay->running++) {
        Runner *runner = &relay->runners[relay->running];
        *runner = (Runner){.relay = relay, .index = relay->running};
        if (pthread_create(&runner->thread, NULL, run, runner))
            return AVD_ERROR_SYSTEM;
    }
    return AVD_OK;
}

avd_status relay_create(Relay **created, DeviceSet *devices, const avd_format *format,
                        const avd_settings *settings, avd_line_callback *explain)
{
    Relay *relay = *created = av_malloc(sizeof(*relay));
    if (!relay)
        return AVD_ERROR_MEMORY;
    *relay = (Relay){
        .devices = devices,
        .format = *format,
        .settings = *settings,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .end = INT64_MAX,
    };
    SharedDevice *first = devices->members;
    device_set_enter(first);
    avd_status status = avd_denoiser_create(&relay->only, first->device, format, settings);
    if (status == AVD_OK && explain)
        status = avd_denoiser_explain(relay->only, explain, NULL);
    if (device_set_leave(first, status) != AVD_OK || devices->count == 1)
        return status;
    destroy_on(first, &relay->only);
    return start_runners(relay);
}

void relay_destroy(Relay **destroyed)
{
    Relay *relay = *destroyed;
    if (!relay)
        return;
    stop(relay, AVD_END);
    for (const Runner *runner = relay->runners; runner < relay->runners + relay->running;
         runner++) {
        pthread_join(runner->thread, NULL);
        report(MEDIA_DEBUG, NULL, "GPU %d of %d has denoised %" PRId64 " pictures",
               runner->index + 1, relay->running, runner->done);
    }
    if (relay->held)
        drop_before(relay, INT64_MAX);
    av_fifo_freep2(&relay->held);
    plane_pool_close(&relay->pool);
    destroy_on(relay->devices->members, &relay->only);
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    av_freep(destroyed);
}

static avd_status hold(Relay *relay, const avd_planes *frame, bool comes_back)
{
    Held *held = av_mallocz(sizeof(*held));
    if (!held || !(held->source = av_buffer_pool_get(relay->pool.buffers))) {
        av_free(held);
        return AVD_ERROR_MEMORY;
    }
    const avd_planes copy = plane_pool_planes(&relay->pool, held->source);
    plane_pool_copy(&relay->pool, &copy, frame);

    lock(relay);
    const bool added = av_fifo_write(relay->held, &held, 1) >= 0;
    relay->sent += added;
    if (!comes_back)
        relay->received = relay->unclaimed = relay->sent;
    drop_before(relay, relay->received - relay->before);
    unlock(relay);
    if (added)
        return AVD_OK;
    av_buffer_unref(&held->source);
    av_free(held);
    return AVD_ERROR_MEMORY;
}

avd_status relay_prime(Relay *relay, const avd_planes *frame)
{
    return relay->only
               ? DEVICE_CALL(relay->devices->members, avd_denoiser_prime(relay->only, frame))
               : hold(relay, frame, false);
}

avd_status relay_send(Relay *relay, const avd_planes *frame)
{
    return relay->only ? DEVICE_CALL(relay->devices->members, avd_denoiser_send(relay->only, frame))
                       : hold(relay, frame, true);
}

avd_status relay_finish(Relay *relay)
{
    if (relay->only)
        return DEVICE_CALL(relay->devices->members, avd_denoiser_finish(relay->only));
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
        return DEVICE_CALL(relay->devices->members, avd_denoiser_receive(relay->only, frame, info));
    lock(relay);
    const avd_status status = await_oldest(relay);
    Held *held = status == AVD_OK ? held_at(relay, relay->received++) : NULL;
    pthread_mutex_unlock(&relay->lock);
    if (!held)
        return status;

    const avd_planes result = plane_pool_planes(&relay->pool, held->result);
    plane_pool_copy(&relay->pool, frame, &result);
    *info = held->info;
    av_buffer_unref(&held->result);
    return AVD_OK;
}
