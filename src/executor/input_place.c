#include "executor/input_place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"

#define MEMORY_FOLDER    "/dev/shm"
#define FOLDER_SLOTS     10000
#define DISCARD_ATTEMPTS 10

/* Returns a locked descriptor if the folder is, or can be made, ours alone. */
static int lock_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 &&
        status.st_uid == geteuid() && (status.st_mode & 077) == 0 && status.st_nlink > 0)
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

/* Takes the first free one of a series of names. Unlike a random name, that gives a repeated
 * campaign the same path, and reclaims what a killed one left. */
static bool claim_folder(struct input_place *place, const char *parent)
{
    for (unsigned slot = 0; slot < FOLDER_SLOTS; slot++) {
        char *path = text_format("%s/mobfuzz-%u-%04u", parent, geteuid(), slot);
        snprintf(place->leftovers->scratch_folder, PATH_MAX, "%s", path);
        bool is_there = mkdir(path, 0700) == 0 || errno == EEXIST;
        place->lock = is_there ? lock_folder(path) : -1;
        if (place->lock >= 0) {
            folder_empty(path);
            place->folder = path_absolute(path);
        }
        free(path);
        if (place->folder || !is_there)
            break;
    }
    return place->folder != NULL;
}

static const char *choose_folder(struct input_place *place, const struct target_config *config,
                                 bool on_disk, struct error *err)
{
    const char *parent = config->input_folder;
    if (!parent) {
        place->is_in_memory = !on_disk && claim_folder(place, MEMORY_FOLDER);
        if (place->is_in_memory)
            return place->folder;
        if (config->fallback_folder && config->input_kind != INPUT_ARGV)
            return config->fallback_folder;
        parent = getenv("TMPDIR");
        parent = parent && *parent ? parent : "/tmp";
    }
    if (!claim_folder(place, parent))
        error_from_errno(err, "Unable to create the input file", "make a folder in %s", parent);
    return place->folder;
}

static bool choose_path(struct input_place *place, const struct target_config *config, bool on_disk,
                        struct error *err)
{
    if (config->input_path) {
        place->path = path_absolute(config->input_path);
        return true;
    }
    const char *folder = choose_folder(place, config, on_disk, err);
    if (!folder)
        return false;
    const char *extension = config->input_extension;
    char *path =
        text_format("%s/.cur_input%s%s", folder, extension ? "." : "", extension ? extension : "");
    place->path = path_absolute(path);
    place->is_ours = true;
    if (!place->folder)
        snprintf(place->leftovers->input_file, PATH_MAX, "%s", place->path);
    free(path);
    return true;
}

static bool names_input_file(const struct target_config *config)
{
    for (char *const *argument = config->argv + 1; *argument; argument++)
        if (strstr(*argument, "@@"))
            return true;
    return config->input_path != NULL;
}

bool input_place_open(struct input_place *place, const struct target_config *config, bool on_disk,
                      struct leftovers *leftovers, struct error *err)
{
    *place = (struct input_place){ .leftovers = leftovers, .file = { .fd = -1, .stdin_fd = -1 } };
    if (config->input_is_external) {
        place->path = config->input_path ? path_absolute(config->input_path) : NULL;
        return config->input_kind != INPUT_ARGV || choose_folder(place, config, on_disk, err);
    }
    if (!choose_path(place, config, on_disk, err))
        return false;
    place->file.path = place->path;
    place->file.own_folder = place->folder;
    if (!input_place_write(place, NULL, 0, err))
        return false;
    if (names_input_file(config))
        return true;
    place->file.stdin_fd = open(place->path, O_RDONLY | O_CLOEXEC);
    return place->file.stdin_fd >= 0 || input_place_error(place, errno, err);
}

void input_place_close(struct input_place *place)
{
    if (place->file.path) {
        input_file_close(&place->file);
        if (place->file.stdin_fd >= 0)
            close(place->file.stdin_fd);
        if (place->is_ours)
            unlink(place->path);
        place->leftovers->input_file[0] = '\0';
    }
    if (place->folder) {
        folder_remove(place->folder);
        close(place->lock);
    }
    free(place->path);
    free(place->folder);
    *place = (struct input_place){ 0 };
}

void input_place_discard(const char *folder, const char *file)
{
    unlink(file);
    /* The kernel may not yet have released the lock of the command that has just died. */
    for (unsigned attempt = 0; attempt < DISCARD_ATTEMPTS && path_is_folder(folder); attempt++) {
        int lock = lock_folder(folder);
        if (lock >= 0) {
            folder_remove(folder);
            close(lock);
            return;
        }
        usleep(1000u << attempt);
    }
}

bool input_place_write(struct input_place *place, const uint8_t *input, size_t size,
                       struct error *err)
{
    int failure = input_file_write(&place->file, input, size, place->file.stdin_fd < 0);
    return failure == 0 || input_place_error(place, -failure, err);
}

bool input_place_error(const struct input_place *place, int number, struct error *err)
{
    errno = number;
    error_from_errno(err, "Unable to write the input file", "write %s", place->path);
    if (number == EACCES)
        error_remedy(err,
                     "see whether the program changes its user as it starts, and turn that off");
    else if (place->is_in_memory)
        error_remedy(err, "free some space in " MEMORY_FOLDER ", or set AFL_TMPDIR to a folder");
    return false;
}
