#include "binary_mode/comparing_calls.h"

#include "binary_mode/arena.h"
#include "binary_mode/gate.h"
#include "binary_mode/twins.h"
#include "llvm_mode/runtime/operands.h"

struct call_hook {
    struct hook hook;
    enum twin twin;
    uint8_t *site;
    uint32_t hash;
};

static uint32_t string_and_text(void)
{
    return pack_shapes(SEQUENCE_POINTER_AND_SIZE, SEQUENCE_C_STRING, CONTAINER_NONE);
}

static void score(struct hook *hook, struct frame *frame)
{
    const struct call_hook *own = (struct call_hook *)hook;
    const char *a = (const char *)frame->registers[RDI];
    const char *b = (const char *)frame->registers[RSI];
    size_t size = frame->registers[RDX];
    switch (own->twin) {
    case NO_TWIN:
        break;
    case MEMCMP:
        __mobfuzz_memcmp(a, b, size, own->site);
        break;
    case STRCMP:
        __mobfuzz_strcmp(a, b, own->site);
        break;
    case STRNCMP:
        __mobfuzz_strncmp(a, b, size, own->site);
        break;
    case STRCASECMP:
        __mobfuzz_strcasecmp(a, b, own->site);
        break;
    case STRNCASECMP:
        __mobfuzz_strncasecmp(a, b, size, own->site);
        break;
    case STRSTR:
        __mobfuzz_strstr(a, b, own->site);
        break;
    case STRCASESTR:
        __mobfuzz_strcasestr(a, b, own->site);
        break;
    case MEMMEM:
        __mobfuzz_memmem(a, (size_t)b, (const void *)size, frame->registers[RCX], own->site);
        break;
    case COMPARE:
        __mobfuzz_compare_sequences(string_and_text(), a, 0, b, 0, own->site);
        break;
    }
}

static void score_and_log(struct hook *hook, struct frame *frame)
{
    const struct call_hook *own = (struct call_hook *)hook;
    const uint64_t *registers = frame->registers;
    const void *a = (const void *)registers[RDI];
    const void *b = (const void *)registers[RSI];
    bool is_memory = own->twin == MEMCMP || own->twin == MEMMEM;
    bool is_bounded = own->twin == MEMCMP || own->twin == STRNCMP || own->twin == STRNCASECMP;
    size_t limit = is_bounded ? registers[RDX] : SIZE_MAX;
    uint32_t tag = comparison_tag(own->hash, is_memory ? COMPARISON_MEMORY : COMPARISON_TEXT, 0);

    score(hook, frame);
    if (own->twin == COMPARE)
        __mobfuzz_log_sequences(counters_gauges(), tag, string_and_text(), a, 0, b, 0);
    else if (own->twin == MEMMEM)
        __mobfuzz_log_bytes(counters_gauges(), tag, a, registers[RSI], (const void *)registers[RDX],
                            registers[RCX]);
    else
        __mobfuzz_log_bytes(counters_gauges(), tag, a, limit, b, limit);
}

void probe_comparing_call(struct code *code, const struct module *module,
                          const struct instruction *transfer, bool logs)
{
    enum twin twin = module->is_covered
                         ? twin_of(imports_callee(&module->imports, transfer, module->code))
                         : NO_TWIN;
    if (!twin)
        return;
    struct call_hook *hook = arena_alloc(sizeof *hook);
    *hook = (struct call_hook){ .hook.run = logs ? score_and_log : score,
                                .twin = twin,
                                .site = site_of_comparison(&module->counters, transfer->address),
                                .hash = counters_hash(&module->counters, transfer->address) };
    gate_emit(code, &hook->hook);
}
