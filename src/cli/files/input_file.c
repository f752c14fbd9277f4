#include "src/cli/files/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/console/message.h"

#define READ_FLAGS (O_RDONLY | O_NOCTTY | O_CLOEXEC)

static int open_image(void *pattern, int64_t number)
{
    char path[PATH_MAX];
    return pattern_expand(pattern, number, path) ? open(path, READ_FLAGS) : -1;
}

static void warn_of_gaps(const InputFile *input)
{
    const int64_t *numbers = input->images.numbers;
    const size_t last = input->images.count - 1;
    const int64_t missing = numbers[last] - numbers[0] - (int64_t)last;
    if (!missing)
        return;
    while (numbers[1] == numbers[0] + 1)
        numbers++;
    message_format(MEDIA_WARNING, input->file.name,
                   "image %" PRId64 " is missing (%" PRId64 " in all); reading the others",
                   numbers[0] + 1, missing);
}

static bool open_sequence(InputFile *input)
{
    MediaImages *images = &input->images;
    *images = (MediaImages){.open = open_image, .opaque = &input->pattern};
    if (!pattern_scan(&input->pattern, &images->numbers, &images->count))
        return message_fail(input->file.name, strerror(errno));
    if (!images->count)
        return message_fail(input->file.name, "no file has this name, with or without a number");
    if ((input->file.fd = open_image(&input->pattern, images->numbers[0])) < 0)
        return message_fail(input->file.name, strerror(errno));
    warn_of_gaps(input);
    return true;
}

static bool open_single(MediaFile *file)
{
    if (strcmp(file->name, "-") != 0)
        file->fd = open(file->name, READ_FLAGS);
    else
        *file = (MediaFile){"standard input", fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)};
    if (file->fd < 0)
        return message_fail(file->name, strerror(errno));
    struct stat status;
    if (!fstat(file->fd, &status) && S_ISDIR(status.st_mode))
        return message_fail(file->name, "Is a directory; its videos go to an OUTPUT that ends "
                                        "in a slash, and " INPUT_HINT_OF_IMAGES);
    return !isatty(file->fd) || message_fail(file->name, "will not read video from a terminal");
}

bool input_file_open(InputFile *input, const char *name)
{
    *input = (InputFile){.file = {name, -1}};
    if (pattern_parse(&input->pattern, name) ? open_sequence(input) : open_single(&input->file))
        return true;
    input_file_close(input);
    return false;
}

void input_file_close(InputFile *input)
{
    if (input->file.fd >= 0)
        close(input->file.fd);
    free(input->images.numbers);
}

bool input_file_is_repeatable(const MediaFile *file)
{
    struct stat status;
    return !fstat(file->fd, &status) && S_ISREG(status.st_mode) && !lseek(file->fd, 0, SEEK_CUR);
}
