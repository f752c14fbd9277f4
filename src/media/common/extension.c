/* What a format's name implies for the file that is written. */
#include <stdio.h>
#include <string.h>

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

#include "src/media/common/media.h"

const char *media_extension_for(const char *format, char buffer[MEDIA_MAX_EXTENSION])
{
    const AVOutputFormat *container = av_guess_format(format, NULL, NULL);
    if (!container || !container->extensions || av_match_name(format, container->extensions))
        return format;
    if (!strcmp(format, MEDIA_CONTAINER_IMAGES))
        return "png";
    snprintf(buffer, MEDIA_MAX_EXTENSION, "%.*s", (int)strcspn(container->extensions, ","),
             container->extensions);
    return buffer;
}

const char *media_image_codec_for(const char *format)
{
    char name[MEDIA_MAX_EXTENSION];
    snprintf(name, sizeof(name), "x.%s", format);
    const AVOutputFormat *container = av_guess_format(NULL, name, NULL);
    if (!container || strcmp(container->name, MEDIA_CONTAINER_IMAGES) != 0)
        return NULL;
    return avcodec_get_name(av_guess_codec(container, NULL, name, NULL, AVMEDIA_TYPE_VIDEO));
}
