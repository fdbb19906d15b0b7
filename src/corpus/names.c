#include "corpus/names.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/utf8.h"

/* The longest seed or peer name in an entry's name. It leaves the other fields room in 255 bytes.
 */
#define NAME_TEXT_MAX_BYTES 200u

/* Half the range, so that counting on from an id that we have read cannot wrap. */
#define ID_MAX (UINT32_MAX / 2)

/* A copy cut between characters, with '_' for each byte that is forbidden or not printable. */
static char *tidy_text(const char *text, size_t max_bytes, const char *forbidden)
{
    char *tidy = text_copy(text);
    size_t end = 0;
    while (tidy[end] != '\0') {
        uint32_t code_point;
        size_t length = utf8_printable_length(tidy + end, &code_point);
        if (length == 0 || strchr(forbidden, tidy[end])) {
            tidy[end] = '_';
            length = 1;
        }
        if (end + length > max_bytes)
            break;
        end += length;
    }
    tidy[end] = '\0';
    return tidy;
}

static char *describe_seed(const char *name)
{
    const char *earlier = strstr(name, ",orig:");
    char *text = tidy_text(earlier ? earlier + strlen(",orig:") : name, NAME_TEXT_MAX_BYTES, "/");
    char *description = text_format("orig:%s", text);
    free(text);
    return description;
}

static char *describe_import(const struct origin *origin)
{
    char *peer = tidy_text(origin->peer, NAME_TEXT_MAX_BYTES, "/,:");
    char *description = text_format("sync:%s,src:%06u", peer, origin->source);
    free(peer);
    return description;
}

static char *describe_mutation(const struct origin *origin)
{
    enum { FIELD_BYTES = 24 };
    char partner[FIELD_BYTES] = "";
    char position[FIELD_BYTES] = "";
    char value[FIELD_BYTES] = "";
    char stacked[FIELD_BYTES] = "";

    if (origin->has_partner)
        snprintf(partner, FIELD_BYTES, "+%06u", origin->partner);
    if (origin->has_position)
        snprintf(position, FIELD_BYTES, ",pos:%u", origin->position);
    if (origin->has_value)
        snprintf(value, FIELD_BYTES, ",val:%s%+d", origin->big_endian ? "be:" : "", origin->value);
    if (origin->stacked)
        snprintf(stacked, FIELD_BYTES, ",rep:%u", origin->stacked);
    return text_format("src:%06u%s,op:%s%s%s%s", origin->source, partner, origin->op, position,
                       value, stacked);
}

static char *describe(const struct origin *origin)
{
    if (origin->seed)
        return describe_seed(origin->seed);
    return origin->peer ? describe_import(origin) : describe_mutation(origin);
}

char *name_for_entry(uint32_t id, const struct origin *origin, bool new_edge)
{
    uint32_t own_id;
    if (origin->seed && name_read_id(origin->seed, &own_id) && own_id == id)
        return tidy_text(origin->seed, NAME_MAX, "/");

    char *description = describe(origin);
    char *name =
        text_format("id:%06u,%s%s", id, description, new_edge && !origin->seed ? ",+cov" : "");
    free(description);
    return name;
}

char *name_for_crash(uint32_t id, int signal, const struct origin *origin)
{
    char *description = describe(origin);
    char *name = text_format("id:%06u,sig:%02d,%s", id, signal, description);
    free(description);
    return name;
}

/* Reads the label and the number after it. Returns what follows, or NULL. */
static const char *read_field(const char *text, const char *label, uint32_t *number)
{
    if (!starts_with(text, label))
        return NULL;
    text += strlen(label);
    size_t digits = strspn(text, "0123456789");
    unsigned long long value = strtoull(text, NULL, 10);
    if (digits == 0 || value > ID_MAX)
        return NULL;
    *number = (uint32_t)value;
    return text + digits;
}

bool name_read_id(const char *name, uint32_t *id)
{
    const char *rest = read_field(name, "id:", id);
    return rest && (*rest == '\0' || *rest == ',');
}

bool name_read_parent(const char *name, uint32_t *parent_id)
{
    uint32_t id;
    const char *rest = read_field(name, "id:", &id);
    return rest && read_field(rest, ",src:", parent_id);
}

const char *name_read_peer(const char *name, size_t *length, uint32_t *source_id)
{
    uint32_t id;
    const char *rest = read_field(name, "id:", &id);
    if (!rest || !starts_with(rest, ",sync:"))
        return NULL;
    rest += strlen(",sync:");
    *length = strcspn(rest, ",");
    return read_field(rest + *length, ",src:", source_id) ? rest : NULL;
}

size_t names_count_ids(const char *folder, uint32_t *next_id)
{
    struct name_list list;
    struct error ignored;
    size_t count = 0;
    *next_id = 0;
    folder_list(folder, &list, &ignored);
    for (size_t i = 0; i < list.count; i++) {
        uint32_t id;
        if (name_read_id(list.names[i], &id)) {
            count++;
            *next_id = MAX(*next_id, id + 1);
        }
    }
    name_list_free(&list);
    return count;
}
