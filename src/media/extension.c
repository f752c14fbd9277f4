/* The extension of a file whose name the program chooses. */
#include <stdio.h>
#include <string.h>

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

#include "src/media/media.h"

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
