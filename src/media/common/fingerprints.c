#include "src/media/common/fingerprints.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/mem.h>
#include <libavutil/murmur3.h>

enum {
    BLOCK_SIZE = 1 << 20,
    CHUNK = 64 << 10,
    INDEX_SIZE = 4,
    HASH_SIZE = 8,
};

int fingerprints_open(Fingerprints *prints, const MediaJob *job)
{
    struct stat status;
    if (fstat(job->input.fd, &status))
        return AVERROR(errno);
    prints->job = job;
    prints->count = job->images ? (int64_t)job->images->count : status.st_size / BLOCK_SIZE + 1;
    prints->hashes = av_calloc(prints->count, sizeof(*prints->hashes));
    return prints->hashes ? 0 : AVERROR(ENOMEM);
}

void fingerprints_close(Fingerprints *prints)
{
    av_freep(&prints->hashes);
}

static int hash_range(uint64_t *hash, int fd, int64_t offset, int64_t end)
{
    struct AVMurMur3 *state = av_murmur3_alloc();
    if (!state)
        return AVERROR(ENOMEM);
    av_murmur3_init_seeded(state, 0);
    uint8_t chunk[CHUNK];
    ssize_t count = 0;
    for (; offset < end && (count = pread(fd, chunk, FFMIN(end - offset, CHUNK), offset)) > 0;
         offset += count)
        av_murmur3_update(state, chunk, count);
    const int ret = count < 0 ? AVERROR(errno) : 0;
    av_murmur3_final(state, chunk);
    av_free(state);
    *hash = bytes_le((Bytes){chunk, HASH_SIZE}, 0, HASH_SIZE) | 1;
    return ret;
}

static int take_one(Fingerprints *prints, int64_t index)
{
    if (index >= prints->count || prints->hashes[index])
        return 0;
    const MediaImages *images = prints->job->images;
    const int fd =
        images ? images->open(images->opaque, images->numbers[index]) : prints->job->input.fd;
    if (fd < 0)
        return AVERROR(errno);
    uint64_t hash = 0;
    const int ret = images ? hash_range(&hash, fd, 0, INT64_MAX)
                           : hash_range(&hash, fd, index * BLOCK_SIZE, (index + 1) * BLOCK_SIZE);
    if (images)
        close(fd);
    if (ret >= 0)
        prints->hashes[index] = hash;
    return ret;
}

int fingerprints_take(Fingerprints *prints, int64_t offset, int64_t size)
{
    const int64_t unit = prints->job->images ? 1 : BLOCK_SIZE;
    int ret = 0;
    for (int64_t index = offset / unit; ret >= 0 && index * unit < offset + size; index++)
        ret = take_one(prints, index);
    return ret;
}

void fingerprints_store(const Fingerprints *prints, Buffer *out)
{
    for (int64_t index = 0; index < prints->count; index++) {
        if (prints->hashes[index]) {
            buffer_put_le(out, INDEX_SIZE, index);
            buffer_put_le(out, HASH_SIZE, prints->hashes[index]);
        }
    }
}

int fingerprints_match(Fingerprints *prints, Bytes stored)
{
    while (stored.size) {
        const Bytes entry = bytes_take(&stored, INDEX_SIZE + HASH_SIZE);
        const int64_t index = (int64_t)bytes_le(entry, 0, INDEX_SIZE);
        const int ret = take_one(prints, index);
        if (ret < 0)
            return ret;
        if (index >= prints->count ||
            prints->hashes[index] != bytes_le(entry, INDEX_SIZE, HASH_SIZE))
            return false;
    }
    return true;
}
