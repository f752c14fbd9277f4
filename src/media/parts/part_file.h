/* The records that a part consists of, under a version and a checksum. See docs/parts.md. */
#ifndef SRC_MEDIA_PARTS_PART_FILE_H
#define SRC_MEDIA_PARTS_PART_FILE_H

#include <libavcodec/packet.h>
#include <libavformat/avio.h>

#include "src/media/analysis/grain.h"
#include "src/media/common/packets.h"
#include "src/media/encode/frame_times.h"

#define PART_VERSION 2

#define PART_DAMAGED FFERRTAG('P', 'D', 'M', 'G')
#define PART_TOO_NEW FFERRTAG('P', 'N', 'E', 'W')

typedef enum PartRecord {
    PART_FRAME = MKTAG('F', 'R', 'A', 'M'),
    PART_PACKET = MKTAG('P', 'A', 'C', 'K'),
    PART_GRAIN = MKTAG('G', 'R', 'A', 'N'),
    PART_EXTRADATA = MKTAG('C', 'O', 'N', 'F'),
    PART_PRINTS = MKTAG('R', 'E', 'A', 'D'),
    PART_FACTS = MKTAG('I', 'N', 'F', 'O'),
    PART_END = MKTAG('E', 'N', 'D', ' '),
} PartRecord;

typedef struct PartFile {
    MediaFile file;
    AVIOContext *io;
    struct AVMurMur3 *checksum; /* NULL while skimming */
    bool has_read_packet;
    uint32_t version;
} PartFile;

/* Both take the descriptor in `part->file`. The rest starts zeroed, and must not move.
 * A part that is not verified is skimmed: its packets after the first come without their data. */
int part_file_start_writing(PartFile *part);
int part_file_start_reading(PartFile *part, bool verify);
void part_file_close(PartFile *part); /* but not the descriptor */

/* Failures to write show in part_file_finish() at the latest. */
void part_file_write(PartFile *part, PartRecord tag, const uint8_t *data, size_t size);
void part_file_write_frame(PartFile *part, TimeSpan span);
void part_file_write_packet(PartFile *part, const AVPacket *packet);
void part_file_write_grain(PartFile *part, const GrainRun *run);
int part_file_finish(PartFile *part);

/* Replaces the contents of `record` with the next one's, and returns its tag or an error. That of a
 * PART_PACKET is the video packet itself. AVERROR_EOF follows the last. */
int part_file_read(PartFile *part, AVPacket *record);
TimeSpan part_file_frame(const AVPacket *record);
GrainRun part_file_grain(const AVPacket *record);

#endif
