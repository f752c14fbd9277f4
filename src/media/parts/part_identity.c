#include "src/media/parts/part_identity.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>
#include <libavutil/murmur3.h>

#include "src/media/common/report.h"

/* Every part of a film would otherwise have to read all of it. */
enum {
    SAMPLES = 256,
    SAMPLE_SIZE = 128 << 10,
};

typedef struct Hasher {
    struct AVMurMur3 *hash;
    uint8_t *buffer;
} Hasher;

static void hash_number(const Hasher *hasher, int64_t number)
{
    AV_WL64(hasher->buffer, number);
    av_murmur3_update(hasher->hash, hasher->buffer, sizeof(number));
}

static int hash_sample(const Hasher *hasher, int fd, int64_t offset, int64_t size)
{
    for (const int64_t end = FFMIN(offset + SAMPLE_SIZE, size); offset < end;) {
        const ssize_t count = pread(fd, hasher->buffer, end - offset, offset);
        if (count <= 0)
            return count ? AVERROR(errno) : AVERROR_EOF;
        av_murmur3_update(hasher->hash, hasher->buffer, count);
        offset += count;
    }
    return 0;
}

/* Evenly spread, from the very start to the very end. */
static int64_t spread(int64_t sample, int64_t samples, int64_t last)
{
    return samples > 1 ? sample * last / (samples - 1) : 0;
}

static int hash_file(const Hasher *hasher, int fd, int64_t most_samples)
{
    struct stat status;
    if (fstat(fd, &status))
        return AVERROR(errno);
    if (!S_ISREG(status.st_mode))
        return AVERROR(ESPIPE);
    const int64_t size = status.st_size;
    const int64_t samples = FFMIN((size + SAMPLE_SIZE - 1) / SAMPLE_SIZE, most_samples);
    hash_number(hasher, size);
    int ret = 0;
    for (int64_t i = 0; ret >= 0 && i < samples; i++)
        ret = hash_sample(hasher, fd, spread(i, samples, size - SAMPLE_SIZE), size);
    return ret;
}

static int hash_images(const Hasher *hasher, const MediaImages *images)
{
    const int64_t count = (int64_t)images->count, samples = FFMIN(count, SAMPLES);
    hash_number(hasher, count);
    int ret = 0;
    for (int64_t i = 0; ret >= 0 && i < samples; i++) {
        const int fd = images->open(images->opaque, images->numbers[spread(i, samples, count - 1)]);
        if (fd < 0)
            return AVERROR(errno);
        ret = hash_file(hasher, fd, SAMPLES / samples);
        close(fd);
    }
    return ret;
}

int part_identity_of_input(PartIdentity *identity, const MediaJob *job)
{
    const Hasher hasher = {av_murmur3_alloc(), av_malloc(SAMPLE_SIZE)};
    int ret = AVERROR(ENOMEM);
    if (hasher.hash && hasher.buffer) {
        av_murmur3_init_seeded(hasher.hash, 0);
        ret = job->images ? hash_images(&hasher, job->images)
                          : hash_file(&hasher, job->input.fd, SAMPLES);
        av_murmur3_final(hasher.hash, hasher.buffer);
        for (size_t i = 0; i < sizeof(identity->input) / 2; i++)
            snprintf(identity->input + 2 * i, 3, "%02x", hasher.buffer[i]);
    }
    av_free(hasher.hash);
    av_free(hasher.buffer);
    if (ret == AVERROR(ESPIPE))
        return report_error(job->input.name, "a job in parts needs a regular file to read");
    return ret < 0 ? report_error(job->input.name, "%s", av_err2str(ret)) : 0;
}

void part_identity_free(PartIdentity *identity)
{
    av_freep(&identity->settings);
}
