#include "src/cli/files/resume.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/console/message.h"
#include "src/cli/files/folder.h"
#include "src/cli/files/part_folder.h"

enum {
    MAX_TRIES = 8,
};

static const char lock_name[] = "lock", first_part[] = "part-1";

static void release(Resume *resume)
{
    if (resume->lock_fd >= 0)
        close(resume->lock_fd);
    if (resume->folder_fd >= 0)
        close(resume->folder_fd);
    resume->lock_fd = resume->folder_fd = -1;
}

/* Returns an errno. Unlike flock()'s, this lock works over NFS, and no probing child inherits it.
 */
static int lock_folder(Resume *resume)
{
    struct stat held, named;
    if ((resume->folder_fd = open(resume->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        (resume->lock_fd = openat(resume->folder_fd, lock_name,
                                  O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) < 0)
        return errno;
    if (fcntl(resume->lock_fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}))
        return errno == EACCES ? EAGAIN : errno;
    if (fstat(resume->lock_fd, &held) || fstatat(resume->folder_fd, lock_name, &named, 0))
        return errno;
    return held.st_ino == named.st_ino ? 0 : ENOENT;
}

/* A run that ends removes the folder, perhaps while this one is about to lock it. */
static int create_and_lock(Resume *resume)
{
    int error = ENOENT;
    for (int tries = 0; error == ENOENT && tries < MAX_TRIES; tries++) {
        release(resume);
        if (mkdir(resume->folder, 0777) && errno != EEXIST)
            return errno;
        error = lock_folder(resume);
    }
    return error;
}

bool resume_open(Resume *resume, const char *output)
{
    *resume = (Resume){.folder_fd = -1, .lock_fd = -1};
    char stage = RESUME_WORKING;
    int error = snprintf(resume->folder, PATH_MAX, "%s" RESUME_SUFFIX, output) < PATH_MAX
                    ? create_and_lock(resume)
                    : ENAMETOOLONG;
    if (!error && pread(resume->lock_fd, &stage, 1, 0) < 0)
        error = errno;
    resume->stage = (ResumeStage)stage;
    if (!error)
        return true;
    release(resume);
    return error == EAGAIN ? message_fail(output, "another run is working on this output")
                           : message_fail(resume->folder, strerror(error));
}

/* EINVAL comes from a file system that has nothing to sync to. */
static bool sync_file(int fd)
{
    return !fsync(fd) || errno == EINVAL;
}

/* The output's name has to be on the disk before the parts may go. */
static bool sync_parent(const Resume *resume)
{
    const int parent = openat(resume->folder_fd, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        return errno == EACCES; /* it may be written, but not read */
    const bool synced = sync_file(parent);
    return !close(parent) && synced;
}

bool resume_set_stage(Resume *resume, ResumeStage stage)
{
    if (!sync_parent(resume) || pwrite(resume->lock_fd, &(char){(char)stage}, 1, 0) != 1 ||
        !sync_file(resume->lock_fd))
        return message_fail(resume->folder, strerror(errno));
    resume->stage = stage;
    return true;
}

typedef struct Sweep {
    const Resume *resume;
    int kept;
} Sweep;

static void sweep_entry(void *opaque, const char *entry)
{
    Sweep *sweep = opaque;
    const bool is_part = part_folder_count_in(entry) == 0;
    if (is_part && (!resume_has_ended(sweep->resume) || !strcmp(entry, first_part)))
        sweep->kept++;
    else if (is_part || output_file_is_temporary(entry))
        (void)unlinkat(sweep->resume->folder_fd, entry, 0); /* or else the folder will not go */
}

/* Returns how many parts are left, or -1. The first goes last, since it tells whose they were. */
static int clean(const Resume *resume)
{
    Sweep sweep = {resume, 0};
    if (!folder_visit(resume->folder, sweep_entry, &sweep))
        return -1;
    if (!sweep.kept || !resume_has_ended(resume))
        return sweep.kept;
    return unlinkat(resume->folder_fd, first_part, 0);
}

bool resume_start_afresh(Resume *resume)
{
    return clean(resume) ? message_fail(resume->folder, strerror(errno))
                         : resume_set_stage(resume, RESUME_WORKING);
}

void resume_close(Resume *resume)
{
    const int kept = clean(resume);
    if (kept < 0 || (!kept && unlinkat(resume->folder_fd, lock_name, 0)))
        message_format(MEDIA_WARNING, resume->folder, "cannot clean up: %s", strerror(errno));
    release(resume); /* NFS keeps a file that is open */
    if (!kept && rmdir(resume->folder) && resume_has_ended(resume) && errno != ENOENT)
        message_format(MEDIA_WARNING, resume->folder, "cannot remove: %s", strerror(errno));
}
