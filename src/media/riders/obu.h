/* AV1's packets are runs of units called OBUs. */
#ifndef SRC_MEDIA_RIDERS_OBU_H
#define SRC_MEDIA_RIDERS_OBU_H

#include "src/media/common/bytes.h"

enum {
    OBU_SEQUENCE_HEADER = 1,
    OBU_FRAME_HEADER = 3,
    OBU_METADATA = 5,
    OBU_FRAME = 6,
    OBU_REDUNDANT_FRAME_HEADER = 7,
    OBU_HAS_SIZE = 2,
    OBU_HAS_EXTENSION = 4,
};

typedef struct Obu {
    int type;
    Bytes header, payload;
} Obu;

static inline bool obu_next(Bytes *rest, Obu *obu)
{
    if (!rest->size)
        return false;
    const unsigned flags = rest->data[0];
    const Bytes header = bytes_take(rest, flags & OBU_HAS_EXTENSION ? 2 : 1);
    uint64_t size = flags & OBU_HAS_SIZE ? 0 : rest->size;
    for (unsigned shift = 0, more = flags & OBU_HAS_SIZE; more && shift < 56; shift += 7) {
        const uint64_t byte = bytes_be(bytes_take(rest, 1), 0, 1);
        size |= (byte & 0x7f) << shift;
        more = byte >> 7;
    }
    *obu = (Obu){(int)(flags >> 3 & 15), header, bytes_take(rest, size)};
    return true;
}

/* Of a payload that is not empty. */
static inline void obu_put_size(Buffer *out, size_t size)
{
    for (; size; size >>= 7)
        buffer_put_be(out, 1, (size & 0x7f) | (size > 0x7f) << 7);
}

#endif
