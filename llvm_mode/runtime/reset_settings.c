#include "llvm_mode/runtime/reset_settings.h"

#ifdef __x86_64__

#include <fcntl.h>

#include "base/numbers.h"
#include "llvm_mode/runtime/reset_streams.h"
#include "protocol/nanoseconds.h"

static bool set_umask(struct settings *settings, struct call *call)
{
    call_perform(call);
    if (!settings->has_set_umask)
        settings->first_umask = call->result;
    settings->has_set_umask = true;
    return true;
}

static bool change_folder(struct settings *settings, int private_fd, struct call *call)
{
    if (settings->first_folder <= 0)
        settings->first_folder = sys_move_descriptor(
            (int)sys_call(SYS_openat, AT_FDCWD, ".", O_PATH | O_DIRECTORY), private_fd);
    settings->has_left_folder = settings->first_folder > 0;
    return settings->has_left_folder && call_perform(call);
}

static bool has_limit(const struct settings *settings, unsigned resource)
{
    return settings->has_limit >> resource & 1;
}

/* What the kernel's soft limit must be, for the run to feel the one that it wants. */
static bool choose_soft_limit(unsigned resource, rlim_t wanted, int private_fd, uint64_t left_ns,
                              rlim_t *soft)
{
    switch (resource) {
    case RLIMIT_CPU: /* which would count the earlier runs, so it must be out of reach */
        return wanted > left_ns / NS_PER_SECOND + 1;
    case RLIMIT_STACK: /* a run that needs the further room faults, and gets it when released */
        return wanted >= *soft;
    case RLIMIT_NOFILE:
        *soft = MIN(wanted, (rlim_t)private_fd);
        return true;
    case RLIMIT_FSIZE:
        streams_unbuffer_stderr();
        *soft = wanted;
        return true;
    case RLIMIT_AS:
    case RLIMIT_CORE:
    case RLIMIT_DATA:
    case RLIMIT_MEMLOCK:
        *soft = wanted;
        return true;
    default:
        return false;
    }
}

static bool set_limit(struct settings *settings, unsigned resource, struct rlimit wanted,
                      int private_fd, uint64_t left_ns)
{
    struct rlimit real = settings->workers_limits[resource];
    if (!choose_soft_limit(resource, wanted.rlim_cur, private_fd, left_ns, &real.rlim_cur) ||
        sys_call(SYS_prlimit64, 0, resource, &real, NULL) < 0)
        return false;
    settings->limits[resource] = wanted;
    settings->has_limit |= 1u << resource;
    return true;
}

static bool serve_limit(struct settings *settings, const struct descriptors *descriptors,
                        unsigned resource, long wanted_at, long old_at, uint64_t left_ns)
{
    if (resource >= RLIM_NLIMITS)
        return false;
    struct rlimit current = settings->limits[resource];
    if (!has_limit(settings, resource)) {
        sys_call(SYS_prlimit64, 0, resource, NULL, &settings->workers_limits[resource]);
        current = resource == RLIMIT_NOFILE ? descriptors->programs_limit
                                            : settings->workers_limits[resource];
    }
    if (wanted_at) {
        struct rlimit wanted = *(const struct rlimit *)wanted_at;
        if (wanted.rlim_cur > wanted.rlim_max || wanted.rlim_max > current.rlim_max ||
            !set_limit(settings, resource, wanted, descriptors->private_fd, left_ns))
            return false;
    }
    if (old_at)
        *(struct rlimit *)old_at = current;
    return true;
}

bool settings_serve(struct settings *settings, const struct descriptors *descriptors,
                    struct call *call, uint64_t left_ns)
{
    const long *args = call->args;
    call->result = 0;
    switch (call->number) {
    case SYS_umask:
        return set_umask(settings, call);
    case SYS_getrlimit:
        return args[1] && serve_limit(settings, descriptors, args[0], 0, args[1], left_ns);
    case SYS_setrlimit:
        return args[1] && serve_limit(settings, descriptors, args[0], args[1], 0, left_ns);
    case SYS_prlimit64:
        return !args[0] && serve_limit(settings, descriptors, args[1], args[2], args[3], left_ns);
    default:
        return change_folder(settings, descriptors->private_fd, call);
    }
}

static bool apply_limits(const struct settings *settings, const struct rlimit *limits)
{
    bool is_set = true;
    for (unsigned resource = 0; settings->has_limit >> resource; resource++)
        if (has_limit(settings, resource))
            is_set &= sys_call(SYS_prlimit64, 0, resource, &limits[resource], NULL) == 0;
    return is_set;
}

bool settings_undo(struct settings *settings)
{
    if (settings->has_set_umask)
        sys_call(SYS_umask, settings->first_umask);
    bool is_undone =
        apply_limits(settings, settings->workers_limits) &&
        (!settings->has_left_folder || sys_call(SYS_fchdir, settings->first_folder) == 0);
    settings->has_set_umask = settings->has_left_folder = false;
    settings->has_limit = 0;
    return is_undone;
}

void settings_release(const struct settings *settings)
{
    if (settings->first_folder > 0)
        sys_call(SYS_close, settings->first_folder);
    apply_limits(settings, settings->limits);
}

#endif
