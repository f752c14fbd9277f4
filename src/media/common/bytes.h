/*
 * Bounded reading and writing of other people's formats.
 *
 * Reading past the end of a Bytes gives nothing, or zeros. A Buffer grows as it is written, and
 * remembers if memory ran out, so that only the last step has to check.
 */
#ifndef SRC_MEDIA_COMMON_BYTES_H
#define SRC_MEDIA_COMMON_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <libavutil/bprint.h>
#include <libavutil/common.h>
#include <libavutil/error.h>

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef AVBPrint Buffer;

/* Of a string literal, which may hold zeros. */
#define BYTES(literal) ((Bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static inline Bytes bytes_from(Bytes bytes, uint64_t offset)
{
    return offset < bytes.size ? (Bytes){bytes.data + offset, bytes.size - offset} : (Bytes){0};
}

static inline Bytes bytes_at(Bytes bytes, uint64_t offset, uint64_t size)
{
    bytes = bytes_from(bytes, offset);
    return (Bytes){bytes.data, FFMIN(bytes.size, size)};
}

/* Splits off the start. */
static inline Bytes bytes_take(Bytes *rest, uint64_t size)
{
    const Bytes taken = bytes_at(*rest, 0, size);
    *rest = bytes_from(*rest, size);
    return taken;
}

static inline uint64_t bytes_number(Bytes bytes, uint64_t offset, int size, bool big_endian)
{
    const Bytes digits = bytes_at(bytes, offset, size);
    uint64_t number = 0;
    for (int i = 0; digits.size == (size_t)size && i < size; i++)
        number = number << 8 | digits.data[big_endian ? i : size - 1 - i];
    return number;
}

static inline uint64_t bytes_be(Bytes bytes, uint64_t offset, int size)
{
    return bytes_number(bytes, offset, size, true);
}

static inline uint64_t bytes_le(Bytes bytes, uint64_t offset, int size)
{
    return bytes_number(bytes, offset, size, false);
}

static inline bool bytes_start_with(Bytes bytes, Bytes start)
{
    return bytes.size >= start.size && (!start.size || !memcmp(bytes.data, start.data, start.size));
}

static inline bool bytes_equal(Bytes one, Bytes other)
{
    return one.size == other.size && bytes_start_with(one, other);
}

/* The size of `bytes` if `part` is not there. */
static inline size_t bytes_find(Bytes bytes, Bytes part)
{
    const uint8_t *found = bytes.size ? memmem(bytes.data, bytes.size, part.data, part.size) : NULL;
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

static inline bool bytes_contain(Bytes bytes, Bytes part)
{
    return bytes_find(bytes, part) < bytes.size;
}

/* Whether `list`, a run of four-character codes with a space after each, has this one. */
static inline bool code_is_among(uint32_t code, const char *list)
{
    for (Bytes rest = {(const uint8_t *)list, strlen(list)}; rest.size;)
        if (bytes_be(bytes_take(&rest, 5), 0, 4) == code)
            return true;
    return false;
}

/* A buffer must not move between these two. One that is zeroed may be closed too. */
static inline void buffer_open(Buffer *buffer)
{
    av_bprint_init(buffer, 0, INT_MAX / 2);
}

static inline void buffer_close(Buffer *buffer)
{
    if (buffer->str)
        av_bprint_finalize(buffer, NULL);
}

static inline int buffer_error(const Buffer *buffer)
{
    return av_bprint_is_complete(buffer) ? 0 : AVERROR(ENOMEM);
}

/* Lasts until the next write. */
static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){(const uint8_t *)buffer->str, buffer_error(buffer) ? 0 : buffer->len};
}

static inline void buffer_put(Buffer *buffer, Bytes bytes)
{
    if (bytes.size)
        av_bprint_append_data(buffer, (const char *)bytes.data, FFMIN(bytes.size, INT_MAX));
}

/* Changes what has been written. */
static inline void buffer_set(Buffer *buffer, uint64_t offset, Bytes bytes)
{
    if (bytes.size && bytes_from(buffer_bytes(buffer), offset).size >= bytes.size)
        memcpy(buffer->str + offset, bytes.data, bytes.size);
}

static inline void buffer_set_number(Buffer *buffer, uint64_t offset, int size, uint64_t number,
                                     bool big_endian)
{
    uint8_t digits[sizeof(number)];
    for (int i = 0; i < size; i++, number >>= 8)
        digits[big_endian ? size - 1 - i : i] = (uint8_t)number;
    buffer_set(buffer, offset, (Bytes){digits, size});
}

static inline void buffer_put_number(Buffer *buffer, int size, uint64_t number, bool big_endian)
{
    av_bprint_chars(buffer, 0, size);
    buffer_set_number(buffer, buffer->len - size, size, number, big_endian);
}

static inline void buffer_put_be(Buffer *buffer, int size, uint64_t number)
{
    buffer_put_number(buffer, size, number, true);
}

static inline void buffer_put_le(Buffer *buffer, int size, uint64_t number)
{
    buffer_put_number(buffer, size, number, false);
}

/* Writes into zeroed memory, which the caller has made large enough. */
typedef struct Bits {
    uint8_t *data;
    int count;
} Bits;

static inline void bits_put(Bits *bits, int count, unsigned value)
{
    for (; count--; bits->count++)
        bits->data[bits->count / 8] |= (value >> count & 1) << (7 - bits->count % 8);
}

/* Adds to a list of names for a message, unless it is there already. */
static inline void buffer_list(Buffer *list, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = list->str; *at && (at = strstr(at, name)); at++)
        if ((at == list->str || at[-1] == ' ') && (!at[length] || at[length] == ','))
            return;
    av_bprintf(list, "%s%s", list->len ? ", " : "", name);
}

#endif
