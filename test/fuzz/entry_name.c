/* The name of a seed, of a peer, or of an entry that is read back. */
#include <limits.h>

#include "base/utf8.h"
#include "corpus/names.h"
#include "test/fuzz/harness.h"

/* Frees the name. */
static void check_made(char *name, uint32_t id)
{
    uint32_t read_back = 0;
    require(strlen(name) <= NAME_MAX && !strchr(name, '/'));
    require(name_read_id(name, &read_back) && read_back == id);
    for (const char *at = name; *at;) {
        uint32_t code_point;
        size_t length = utf8_printable_length(at, &code_point);
        require(length > 0);
        at += length;
    }
    free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_text(data, size);
    uint32_t id = 0;
    uint32_t parent;
    size_t length;
    if (!name_read_id(text, &id))
        id = 0;
    name_read_parent(text, &parent);
    const char *peer = name_read_peer(text, &length, &parent);
    require(!peer || length <= strlen(peer));

    /* A file's own name is no longer than this. */
    if (size > NAME_MAX)
        text[NAME_MAX] = '\0';
    check_made(name_for_entry(id, &(struct origin){ .seed = text }, true), id);
    check_made(name_for_entry(id, &(struct origin){ .peer = text, .source = id }, true), id);
    check_made(name_for_crash(id, 11, &(struct origin){ .seed = text }), id);
    free(text);
    return 0;
}
