#include "tests/standin/core.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/common.h"

/* A handle is a serial number, a slot, and room for an offset into a buffer. */
#define OFFSET_BITS 34
#define SLOT_BITS   13
#define SLOTS       (1 << SLOT_BITS)
#define JUNK        0xa7

typedef enum WorkKind {
    WORK_COPY,
    WORK_FILL,
    WORK_LAUNCH,
    WORK_RECORD,
    WORK_FOLLOW,
} WorkKind;

typedef struct Work {
    WorkKind kind;
    struct Work *next;
    Thing *uses[1 + KERNEL_BUFFERS];
    int use_count;

    Place to, from;
    size_t size;
    bool spoils;
    int byte;
    Execution execution;
    Handle event;
    Mark mark;
} Work;

Standin standin;
const char *call_name;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t started_in;
static bool computes_wrongly;
static Thing *things[SLOTS];
static int slots_used;
static uint64_t serial;
static int retained[MAX_DEVICES];
static long long memory_used[MAX_DEVICES];
/* LeakSanitizer can misread the lazily allocated kind of thread-local storage. */
static _Thread_local __attribute__((tls_model("initial-exec"))) int chosen_device = -1;

Standin *standin_state(void)
{
    return &standin;
}

static long long setting(const char *name, long long otherwise)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return otherwise;
    char *end;
    const long long value = strtoll(text, &end, 10);
    RULE(!*end && value >= 0, "%s is not a count", name);
    return value;
}

__attribute__((constructor)) static void read_settings(void)
{
    standin.fail_call = setting("AVD_STANDIN_FAIL_CALL", -1);
    standin.lose_after = setting("AVD_STANDIN_LOSE_AFTER", -1);
    standin.memory = setting("AVD_STANDIN_MEMORY", 4LL << 30);
    standin.devices = setting("AVD_STANDIN_DEVICES", 1);
    standin.cuda_version = setting("AVD_STANDIN_CUDA", 99000);
    standin.current_device = current_device;
    RULE(standin.devices <= MAX_DEVICES, "too many devices");
}

__attribute__((destructor)) static void report_leaks(void)
{
    if (!standin.alive || started_in != getpid())
        return;
    fprintf(stderr, "stand-in: %lld objects left alive\n", standin.alive);
    fflush(NULL);
    _exit(STANDIN_LEAK_STATUS);
}

static void misbehave(const char *fault)
{
    if (!strcmp(fault, "no-device")) {
        standin.devices = 0;
    } else if (!strcmp(fault, "wrong")) {
        computes_wrongly = true;
    } else if (!strcmp(fault, "print")) {
        puts("stand-in: a driver's chatter on standard output");
        fflush(stdout);
    } else if (!strcmp(fault, "crash")) {
        /* A sanitizer's handler would turn the signal into an exit status. */
        RULE(signal(SIGSEGV, SIG_DFL) != SIG_ERR && raise(SIGSEGV) == 0, "cannot crash");
    } else if (!strcmp(fault, "abort")) {
        abort();
    } else if (!strcmp(fault, "exit")) {
        exit(EXIT_SUCCESS);
    } else {
        RULE(!strcmp(fault, "hang"), "there is no fault called %s", fault);
        for (;;)
            pause();
    }
}

DriverStatus start_up(void)
{
    const char *fault = getenv("AVD_STANDIN_FAULT");
    if (!started_in) {
        started_in = getpid();
        if (fault && *fault)
            misbehave(fault);
    }
    /* A driver does not survive fork(). */
    if (started_in != getpid())
        return DRIVER_NOT_INITIALIZED;
    return standin.devices ? DRIVER_SUCCESS : DRIVER_NO_DEVICE;
}

int current_device(void)
{
    return needs_context ? chosen_device : imax(chosen_device, 0);
}

DriverStatus call_begin(const char *name, Needs needs)
{
    RULE(pthread_mutex_lock(&lock) == 0, "cannot lock");
    call_name = name;
    REQUIRE(needs == NEEDS_NOTHING || started_in, "the driver has not been started");
    if (needs == NEEDS_DEVICE && needs_context)
        REQUIRE(chosen_device >= 0 && retained[chosen_device], "no context is current");

    const bool fails = ++standin.calls == standin.fail_call;
    if (!fails && !(standin.lost && needs == NEEDS_DEVICE))
        return DRIVER_SUCCESS;
    standin.failures++;
    return fails ? DRIVER_UNKNOWN : DRIVER_LAUNCH_FAILED;
}

void call_end(const DriverStatus *status)
{
    (void)status;
    RULE(pthread_mutex_unlock(&lock) == 0, "cannot unlock");
}

void check_device(int device)
{
    REQUIRE(device >= 0 && device < standin.devices, "there is no such device");
}

void set_device(int device)
{
    REQUIRE(device < 0 || !needs_context || retained[device], "the context has been released");
    chosen_device = device;
}

void retain_device(int device)
{
    check_device(device);
    retained[device]++;
    standin.alive++;
}

void release_device(int device)
{
    check_device(device);
    REQUIRE(retained[device], "the context is not retained");
    standin.alive--;
    if (--retained[device] == 0)
        for (int slot = 0; slot < slots_used; slot++)
            REQUIRE(!things[slot] || things[slot]->device != device, "objects are left alive");
}

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    REQUIRE(memory, "the host is out of memory");
    return memory;
}

static int slot_of(Handle handle)
{
    return handle >> OFFSET_BITS & (SLOTS - 1);
}

Thing *thing_create(Kind kind, unsigned flags)
{
    int slot = 0;
    while (slot < slots_used && things[slot])
        slot++;
    REQUIRE(slot < SLOTS, "too many objects");
    slots_used = imax(slots_used, slot + 1);
    serial = serial % UINT16_MAX + 1;

    Thing *thing = things[slot] = allocate(sizeof(*thing));
    thing->kind = kind;
    thing->handle = (serial << SLOT_BITS | slot) << OFFSET_BITS;
    thing->device = current_device();
    thing->flags = flags;
    standin.alive++;
    standin.allocations++;
    return thing;
}

DriverStatus memory_create(Kind kind, size_t size, Thing **memory)
{
    REQUIRE(size > 0, "the size is zero");
    if (size >> OFFSET_BITS)
        return DRIVER_OUT_OF_MEMORY;
    const long long taken = kind == KIND_PINNED ? 0 : (long long)size;
    void *bytes = NULL;
    if (taken > standin.memory - memory_used[current_device()] || posix_memalign(&bytes, 256, size))
        return DRIVER_OUT_OF_MEMORY;
    memory_used[current_device()] += taken;
    *memory = thing_create(kind, 0);
    (*memory)->bytes = memset(bytes, JUNK, size);
    (*memory)->size = size;
    return DRIVER_SUCCESS;
}

static Thing *find_if_alive(Handle handle)
{
    Thing *thing = things[slot_of(handle)];
    return thing && thing->handle == handle ? thing : NULL;
}

Thing *find(Handle handle, Kind kind)
{
    Thing *thing = find_if_alive(handle);
    REQUIRE(thing, "a handle is dead or was never made");
    REQUIRE(thing->kind == kind, "a handle is of the wrong kind");
    REQUIRE(thing->device == current_device(), "a handle is not of the current device");
    return thing;
}

Place in_buffer(Handle address)
{
    const Handle start = address >> OFFSET_BITS << OFFSET_BITS;
    return (Place){find(start, KIND_BUFFER), address - start};
}

Place in_pinned(const void *pointer)
{
    Place place = {0};
    for (int slot = 0; slot < slots_used && !place.memory; slot++) {
        Thing *thing = things[slot];
        if (!thing || thing->kind != KIND_PINNED)
            continue;
        place.offset = (uintptr_t)pointer - (uintptr_t)thing->bytes;
        if (place.offset < thing->size)
            place.memory = find(thing->handle, KIND_PINNED);
    }
    REQUIRE(place.memory, "the host memory is not pinned");
    return place;
}

static Work *queue_work(DriverStream handle, WorkKind kind)
{
    Thing *stream = FIND(handle, KIND_STREAM);
    Work *work = allocate(sizeof(*work));
    work->kind = kind;
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    stream->queued++;
    return work;
}

static Thing *use(Work *work, Thing *thing)
{
    thing->queued_uses++;
    return work->uses[work->use_count++] = thing;
}

static Place use_range(Work *work, Place place)
{
    REQUIRE(work->size > 0, "the range is empty");
    /* ROCm copies other ranges piece by piece. */
    REQUIRE((place.offset | work->size) % sizeof(uint32_t) == 0, "the range splits a word");
    REQUIRE(place.offset + work->size <= place.memory->size, "the range leaves its allocation");
    use(work, place.memory);
    return place;
}

void queue_copy(DriverStream stream, Place to, Place from, size_t size)
{
    Work *work = queue_work(stream, WORK_COPY);
    work->size = size;
    work->to = use_range(work, to);
    work->from = use_range(work, from);
    /* Pictures come down in a stream of their own. */
    work->spoils = computes_wrongly && to.memory->kind == KIND_PINNED &&
                   !FIND(stream, KIND_STREAM)->has_launched;
}

void queue_fill(DriverStream stream, Place to, int byte, size_t size)
{
    Work *work = queue_work(stream, WORK_FILL);
    work->size = size;
    work->byte = byte;
    work->to = use_range(work, to);
}

void queue_launch(DriverStream stream, Thing *function, const KernelPart *part,
                  void (*kernel)(void))
{
    Work *work = queue_work(stream, WORK_LAUNCH);
    Execution *execution = &work->execution;
    *execution = (Execution){function->name, kernel, .groups = part->end_group - part->first_group};
    use(work, function->parent);
    memcpy(execution->params, part->params, sizeof(execution->params));
    for (int i = 0; i < KERNEL_BUFFERS; i++) {
        if (!part->buffers[i])
            continue;
        const Thing *buffer = use(work, find(part->buffers[i], KIND_BUFFER));
        execution->buffers[i] = (Words){(uint32_t *)buffer->bytes, buffer->size / sizeof(uint32_t)};
    }
    FIND(stream, KIND_STREAM)->has_launched = true;
}

void queue_record(DriverStream stream, Thing *event)
{
    queue_work(stream, WORK_RECORD)->event = event->handle;
    event->mark = (Mark){(uintptr_t)stream, FIND(stream, KIND_STREAM)->queued};
}

void queue_follow(DriverStream stream, Mark mark)
{
    queue_work(stream, WORK_FOLLOW)->mark = mark;
}

static void run_copy(const Work *work)
{
    uint8_t *to = work->to.memory->bytes + work->to.offset;
    memcpy(to, work->from.memory->bytes + work->from.offset, work->size);
    for (size_t i = 0; work->spoils && i < work->size; i++)
        to[i] ^= 0x15;
}

static void run_work(const Work *work)
{
    switch (work->kind) {
    case WORK_COPY:
        run_copy(work);
        break;
    case WORK_FILL:
        memset(work->to.memory->bytes + work->to.offset, work->byte, work->size);
        break;
    case WORK_LAUNCH:
        execute(&work->execution);
        break;
    case WORK_RECORD: {
        Thing *event = find_if_alive(work->event);
        if (event)
            event->seconds = clock_seconds();
        break;
    }
    case WORK_FOLLOW:
        run_until(work->mark);
        break;
    }
}

static void retire_first(Thing *stream)
{
    Work *work = stream->first;
    for (int i = 0; i < work->use_count; i++)
        work->uses[i]->queued_uses--;
    stream->first = work->next;
    stream->done++;
    free(work);
}

bool has_run(Mark mark)
{
    const Thing *stream = find_if_alive(mark.stream);
    return !stream || stream->done >= mark.count;
}

void run_until(Mark mark)
{
    Thing *stream = find_if_alive(mark.stream);
    while (stream && stream->first && stream->done < mark.count) {
        run_work(stream->first);
        retire_first(stream);
    }
}

static void drop_all_work(void)
{
    for (int slot = 0; slot < slots_used; slot++)
        while (things[slot] && things[slot]->first)
            retire_first(things[slot]);
}

static void thing_free(Thing *thing)
{
    if (thing->kind != KIND_PINNED)
        memory_used[thing->device] -= (long long)thing->size;
    things[slot_of(thing->handle)] = NULL;
    standin.alive--;
    free(thing->bytes);
    free(thing);
}

void thing_destroy(Thing *thing)
{
    /* After a failure, the caller may have had no way to wait. */
    if (standin.failures && (thing->queued_uses || thing->first))
        drop_all_work();
    REQUIRE(!thing->queued_uses, "queued work still uses the object");
    run_until((Mark){thing->handle, thing->queued});

    for (int slot = 0; slot < slots_used; slot++)
        if (things[slot] && things[slot]->parent == thing)
            thing_free(things[slot]);
    thing_free(thing);
}
