#include "llvm_mode/runtime/declared.h"

#include "llvm_mode/runtime/notes.h"

/* As in include/mobfuzz.h. The content is the name. */
#define NOTE_TYPE 0x4d4f4280u

/* Far above any count, and safe to convert. */
#define VALUE_MAX 0x1p62

static struct channel *attached;

/* Not strncmp, which a sanitizer or libtokencap may watch. */
static bool is_named(const char known[OBJECTIVE_NAME_BYTES], const char *name)
{
    for (size_t i = 0; i < OBJECTIVE_NAME_BYTES && known[i] == name[i]; i++)
        if (!name[i])
            return true;
    return false;
}

/* A name that is too long is left without its NUL, for the fuzzer to complain of. */
static bool list_name(const void *content, const char *object_path)
{
    (void)object_path;
    const char *name = content;
    for (size_t i = 0; i < DECLARED_OBJECTIVES_MAX; i++) {
        char *place = attached->response.declared.name[i];
        if (is_named(place, name))
            return false;
        if (!*place) {
            for (size_t at = 0; at < OBJECTIVE_NAME_BYTES && name[at]; at++)
                place[at] = name[at];
            return false;
        }
    }
    return true;
}

void declared_attach(struct channel *channel)
{
    attached = channel;
    channel->response.declared = (struct objective_names){ 0 };
    notes_search(NOTE_TYPE, list_name);
}

void declared_maximize(const char *name, double value)
{
    for (size_t i = 0; attached && i < OWN_OBJECTIVES_MAX; i++) {
        uint64_t *best = &attached->live.gauges.own[i];
        if (value > (double)*best && is_named(attached->request.pursued.name[i], name))
            *best = (uint64_t)(value < VALUE_MAX ? value : VALUE_MAX);
    }
}
