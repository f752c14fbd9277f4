/* What each kind of output file can hold. */
#ifndef SRC_MEDIA_CONTAINER_H
#define SRC_MEDIA_CONTAINER_H

#include <stdbool.h>

#include <libavformat/avformat.h>

bool container_is_images(const AVOutputFormat *container);
bool container_is_y4m(const AVOutputFormat *container);
bool container_is_mp4_family(const AVOutputFormat *container);

/* It stores a frame rate instead of timestamps. */
bool container_has_fixed_rate(const AVOutputFormat *container);

bool container_holds_codec(const AVOutputFormat *container, enum AVCodecID codec);
bool container_holds_stream(const AVOutputFormat *container, const AVStream *stream);
bool container_holds_attachments(const AVOutputFormat *container);
bool container_holds_rotation(const AVOutputFormat *container);
bool container_holds_chapters(const AVOutputFormat *container);
bool container_holds_static_hdr(const AVOutputFormat *container);

/* Whether the stream's four-character code means the same codec in the container. */
bool container_knows_tag(const AVOutputFormat *container, const AVCodecParameters *parameters);

#endif
