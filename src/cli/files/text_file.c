#include "src/cli/files/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/console/message.h"
#include "src/cli/files/originals.h"

#define MAX_SIZE ((size_t)4 << 20)

/* Windows saves text this way. Returns the size of `text`, which takes the other's place. */
static size_t convert_utf16(char *text, size_t size)
{
    char *copy = malloc(size), *from = copy, *to = text;
    size_t room = 2 * MAX_SIZE;
    iconv_t converter = copy ? iconv_open("UTF-8", "UTF-16") : (iconv_t)-1;
    bool ok = converter != (iconv_t)-1;
    if (ok) {
        memcpy(copy, text, size);
        ok = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
        iconv_close(converter);
    }
    free(copy);
    return ok ? (size_t)(to - text) : SIZE_MAX;
}

/* Returns what is wrong, or NULL. */
static const char *read_whole(FILE *in, char *text)
{
    size_t size = fread(text, 1, MAX_SIZE + 1, in);
    if (ferror(in))
        return strerror(errno);
    if (size > MAX_SIZE)
        return "this is over 4 MiB, and so too large for a file of zones or a profile";
    if (size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
        size = convert_utf16(text, size);
    if (size == SIZE_MAX || memchr(text, '\0', size))
        return "this is not text";
    text[size] = '\0';
    if (!strncmp(text, "\xef\xbb\xbf", 3))
        memmove(text, text + 3, size - 2);
    return NULL;
}

char *text_file_read(const char *name)
{
    FILE *in = fopen(name, "re");
    char *text = in ? malloc(2 * MAX_SIZE + 1) : NULL;
    const char *fault = text ? read_whole(in, text) : strerror(errno);
    if (in)
        fclose(in);
    if (fault ? message_fail(name, fault) : originals_add(name))
        return text;
    free(text);
    return NULL;
}

bool text_file_create(TextFile *file, const char *name, OutputMode mode)
{
    if (!output_file_open(&file->output, name, mode))
        return false;
    const int fd = fcntl(file->output.file.fd, F_DUPFD_CLOEXEC, 0);
    if (fd >= 0 && (file->out = fdopen(fd, "w")))
        return true;
    message_fail(name, strerror(errno));
    if (fd >= 0)
        close(fd);
    output_file_discard(&file->output);
    return false;
}

bool text_file_close(TextFile *file, bool keep)
{
    if (!file->out)
        return true;
    const bool lost = ferror(file->out), written = !fclose(file->out) && !lost;
    file->out = NULL;
    if (keep && written)
        return output_file_commit(&file->output);
    if (keep)
        message_fail(file->output.file.name, strerror(errno));
    output_file_discard(&file->output);
    return !keep;
}
