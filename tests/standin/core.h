/* What both stand-ins share: the life of a call, objects and their handles, and queued work. */
#ifndef TESTS_STANDIN_CORE_H
#define TESTS_STANDIN_CORE_H

#include "backends/cuda/common_api.h"
#include "kernels/gpu/arguments.h"
#include "tests/standin/execute.h"
#include "tests/standin/rule.h"
#include "tests/standin/standin.h"

#define EXPORT      __attribute__((visibility("default")))
#define MAX_DEVICES 32

/* Each front end defines these. */
extern const bool needs_context; /* or else a thread starts on device 0 */
bool attribute_value(DriverAttribute attribute, bool unfit, int *value);

extern Standin standin;
extern uint32_t devices_that_sleep; /* in HIP, a bit for each */

typedef enum Needs {
    NEEDS_NOTHING,
    NEEDS_INIT,
    NEEDS_DEVICE,
} Needs;

DriverStatus call_begin(const char *name, Needs needs);
void call_end(const DriverStatus *status);

/* Holds the lock until the function returns. `injected` is the failure to return, if any. A call
 * that releases something does so even then, since its caller has no second try. */
#define BEGIN_RELEASE(needs)                                                                       \
    __attribute__((cleanup(call_end))) const DriverStatus injected = call_begin(__func__, needs)
#define BEGIN_CALL(needs)                                                                          \
    BEGIN_RELEASE(needs);                                                                          \
    if (injected)                                                                                  \
    return injected

/* A rule of the call that has begun. */
#define REQUIRE(holds, complaint) RULE(holds, "%s: %s", call_name, complaint)
extern const char *call_name;

DriverStatus start_up(void);
int current_device(void);
void check_device(int device);
void set_device(int device); /* of this thread; -1 for none */
void retain_device(int device);
void release_device(int device);

typedef enum Kind {
    KIND_BUFFER,
    KIND_PINNED,
    KIND_STREAM,
    KIND_EVENT,
    KIND_MODULE,
    KIND_FUNCTION,
} Kind;

/* A handle is no host address, and stays dead after its object. A buffer's is its device address.
 */
typedef uint64_t Handle;

/* The first `count` items ever queued in a stream. */
typedef struct Mark {
    Handle stream;
    uint64_t count;
} Mark;

typedef struct Thing {
    Kind kind;
    Handle handle;
    int device;
    unsigned flags;
    int queued_uses;
    struct Thing *parent; /* a function's module */

    uint8_t *bytes; /* buffer, pinned */
    size_t size;

    struct Work *first, *last; /* stream */
    uint64_t queued, done;
    bool has_launched;

    Mark mark; /* event */
    double seconds;

    const char *name; /* function */
} Thing;

static inline void *as_pointer(Handle handle)
{
    return (void *)(uintptr_t)handle;
}

Thing *thing_create(Kind kind, unsigned flags);
DriverStatus memory_create(Kind kind, size_t size, Thing **memory);
void thing_destroy(Thing *thing);

/* Each insists on a live object of that kind on the current device. */
Thing *find(Handle handle, Kind kind);
#define FIND(pointer, kind) find((uintptr_t)(pointer), kind)

/* One end of a copy. */
typedef struct Place {
    Thing *memory;
    size_t offset;
} Place;

Place in_buffer(Handle address);
Place in_pinned(const void *pointer);

void queue_copy(DriverStream stream, Place to, Place from, size_t size);
void queue_fill(DriverStream stream, Place to, int byte, size_t size);
void queue_launch(DriverStream stream, Thing *function, const KernelPart *part,
                  void (*kernel)(void));
void queue_record(DriverStream stream, Thing *event);
void queue_follow(DriverStream stream, Mark mark);

/* Runs that work, what it follows, and nothing else. */
void run_until(Mark mark);
bool has_run(Mark mark);

#endif
