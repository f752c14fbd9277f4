/* What each kind of output file can hold. */
#ifndef SRC_MEDIA_COMMON_CONTAINER_H
#define SRC_MEDIA_COMMON_CONTAINER_H

#include <stdbool.h>

#include <libavformat/avformat.h>

bool container_is_images(const AVOutputFormat *container);
bool container_is_y4m(const AVOutputFormat *container);
bool container_is_mp4_family(const AVOutputFormat *container);
bool container_is_matroska_family(const AVOutputFormat *container);
bool container_is_transport_stream(const AVOutputFormat *container);
bool container_is_mpeg_system(const AVOutputFormat *container); /* transport or program stream */
bool container_is_blu_ray(const AVOutputFormat *container, const char *file_name);

/* Its name in messages. */
const char *container_label(const AVOutputFormat *container);

bool container_needs_seeking(const AVOutputFormat *container);
bool container_needs_start_codes(const AVOutputFormat *container); /* and does not add them */
bool container_needs_video_first(const AVOutputFormat *container);
bool container_orders_packets_itself(const AVOutputFormat *container);

/* It can store packets from before time zero, and tell players to skip them. */
bool container_hides_early_packets(const AVOutputFormat *container);

/* Its times are numbers of frames. Some of those can leave a number without a frame. */
bool container_counts_frames(const AVOutputFormat *container);
bool container_leaves_gaps(const AVOutputFormat *container, enum AVCodecID codec);

/* It counts frames and samples, so all of its streams start together at 0. */
bool container_has_fixed_rate(const AVOutputFormat *container);

/* It stores each frame with that frame's share of the sound, so the two end together. */
bool container_locks_sound(const AVOutputFormat *container);

/* NULL if libav has none of its own for such files. */
const AVInputFormat *container_demuxer(const AVOutputFormat *container);

bool container_holds_codec(const AVOutputFormat *container, enum AVCodecID codec);
bool container_holds_stream(const AVOutputFormat *container, const char *file_name,
                            const AVCodecParameters *parameters);
bool container_holds_one_stream(const AVOutputFormat *container);
bool container_holds_cover(const AVOutputFormat *container, enum AVCodecID codec);
bool container_holds_tags(const AVOutputFormat *container); /* with any name */
bool container_holds_attachments(const AVOutputFormat *container);

/* Whether the stream's four-character code means the same codec in the container. */
bool container_knows_tag(const AVOutputFormat *container, const AVCodecParameters *parameters);

#endif
