/* A fragment is a straight run of translated instructions. It goes on past branches and calls,
 * whose other sides are translated when they are first taken, and ends where it meets an older one.
 */
#include "binary_mode/translate.h"

#include <link.h>

#include "binary_mode/arena.h"
#include "binary_mode/comparing_calls.h"
#include "binary_mode/comparisons.h"
#include "binary_mode/lookup.h"
#include "binary_mode/probes.h"
#include "binary_mode/system_calls.h"

#define FRAGMENT_MAX_INSTRUCTIONS 64

/* No instruction takes a quarter of this for itself, with its probes. */
#define FRAGMENT_BYTES ((size_t)FRAGMENT_MAX_INSTRUCTIONS * 512)

struct fragment {
    struct module *module;
    enum version version;
    uint8_t *start;
    struct code code;

    /* Others may use these only when the fragment is whole. */
    size_t count;
    struct {
        uintptr_t address;
        uint8_t *translation;
    } instructions[FRAGMENT_MAX_INSTRUCTIONS];
};

/* A jump that still leads to a hook. */
struct link {
    struct hook hook;
    struct module *module;
    enum version version;
    struct jump jump;
    uintptr_t address;
    bool is_taken_side; /* of the branch or call at the address; or else it just goes on there */

    struct landing landing; /* of a call's return */
    atomic_flag has_added_landing;
};

struct escape_hook {
    struct hook hook;
    uintptr_t address;
    enum escape why;
};

static struct lookup (*lookups)[LOOKUP_KIND_COUNT];

static void escape(struct hook *hook, struct frame *frame)
{
    const struct escape_hook *own = (struct escape_hook *)hook;
    counters_report()->escape = own->why;
    frame->resume = own->address;
}

static void add_escape(struct fragment *fragment, uintptr_t address, enum escape why)
{
    struct escape_hook *hook = arena_alloc(sizeof *hook);
    *hook = (struct escape_hook){ { .run = escape }, address, why };
    gate_emit(&fragment->code, &hook->hook);
}

static void follow_link(struct hook *hook, struct frame *frame);

static struct link *add_link(const struct fragment *fragment, struct jump jump, uintptr_t address,
                             bool is_taken_side)
{
    struct link *link = arena_alloc(sizeof *link);
    *link = (struct link){ .hook = { .run = follow_link, .translates = true },
                           .module = fragment->module,
                           .version = fragment->version,
                           .jump = jump,
                           .address = address,
                           .is_taken_side = is_taken_side };
    gate_attach(jump, &link->hook);
    return link;
}

static void add_lookup(struct fragment *fragment, enum lookup_kind kind)
{
    lookup_emit(&fragment->code, &lookups[fragment->version][kind]);
}

/* The functions that add an instruction return where the fragment goes on, or 0 at its end. */

/* Goes to where the transfer leads, with the stack pointer lower than at the instruction. */
static uintptr_t add_indirect(struct fragment *fragment, const struct instruction *transfer,
                              enum lookup_kind kind, int32_t lower_bytes)
{
    if (emit_push_target(&fragment->code, transfer, lower_bytes)) {
        add_lookup(fragment, kind);
    } else {
        emit_move_stack(&fragment->code, lower_bytes);
        add_escape(fragment, transfer->address, ESCAPE_INSTRUCTION);
    }
    return 0;
}

static uintptr_t add_jump(struct fragment *fragment, const struct instruction *jump)
{
    if (!jump->target) {
        emit_move_stack(&fragment->code, -RED_ZONE_BYTES);
        return add_indirect(fragment, jump, LOOKUP_JUMP, RED_ZONE_BYTES);
    }
    probe_comparing_call(&fragment->code, fragment->module, jump,
                         fragment->version == VERSION_LOGGING);
    probe_jump(&fragment->code, fragment->module, jump);
    return jump->target;
}

/* A real call, so that the processor can predict the return. */
static uintptr_t add_call(struct fragment *fragment, const struct instruction *call)
{
    struct link *link = add_link(fragment, emit_call(&fragment->code), call->address, true);
    link->landing = lookup_emit_landing(&fragment->code, &lookups[fragment->version][LOOKUP_RETURN],
                                        fragment->module, call->next);
    return call->next;
}

static uintptr_t add_taken_side(struct fragment *fragment, const struct instruction *transfer)
{
    struct code *code = &fragment->code;
    if (transfer->flow == FLOW_BRANCH) {
        probe_branch(code, fragment->module, transfer, true);
        return transfer->target;
    }
    /* The program gets its own return address in place of ours. */
    emit_move_stack(code, 8);
    emit_push_constant(code, transfer->next);
    probe_call(code, fragment->module, transfer);
    probe_comparing_call(code, fragment->module, transfer, fragment->version == VERSION_LOGGING);
    return transfer->target ? transfer->target : add_indirect(fragment, transfer, LOOKUP_CALL, 8);
}

static uintptr_t add_decoded(struct fragment *fragment, const struct instruction *instruction)
{
    struct code *code = &fragment->code;
    switch (instruction->flow) {
    case FLOW_ON:
        if (instruction->info.mnemonic == ZYDIS_MNEMONIC_SYSCALL) {
            system_call_emit(code, instruction, fragment->module->code);
            return instruction->next;
        }
        probe_comparison(code, fragment->module, instruction, fragment->version == VERSION_LOGGING);
        if (emit_copy(code, instruction))
            return instruction->next;
        break;
    case FLOW_BRANCH:
        add_link(fragment, emit_branch_like(code, instruction), instruction->address, true);
        probe_branch(code, fragment->module, instruction, false);
        return instruction->next;
    case FLOW_JUMP:
        return add_jump(fragment, instruction);
    case FLOW_CALL:
        return add_call(fragment, instruction);
    case FLOW_RETURN:
        add_lookup(fragment, LOOKUP_RETURN);
        return 0;
    case FLOW_OTHER:
        break;
    }
    add_escape(fragment, instruction->address, ESCAPE_INSTRUCTION);
    return 0;
}

static void forget_modules(struct hook *hook, struct frame *frame)
{
    (void)hook, (void)frame;
    modules_forget();
}

static uintptr_t add_instruction(struct fragment *fragment, uintptr_t address)
{
    fragment->instructions[fragment->count].address = address;
    fragment->instructions[fragment->count++].translation = fragment->code.at;

    /* The dynamic loader passes here, for the sake of debuggers, around each change. */
    if (address == _r_debug.r_brk) {
        struct hook *hook = arena_alloc(sizeof *hook);
        hook->run = forget_modules;
        gate_emit(&fragment->code, hook);
    }
    struct instruction instruction;
    if (decode(&instruction, address, fragment->module->code))
        return add_decoded(fragment, &instruction);
    add_escape(fragment, address, ESCAPE_INSTRUCTION);
    return 0;
}

/* NULL if there is none. */
static uint8_t *known_translation(const struct fragment *fragment, uintptr_t address)
{
    for (size_t i = 0; i < fragment->count; i++)
        if (fragment->instructions[i].address == address)
            return fragment->instructions[i].translation;
    uint32_t offset = *module_translation(fragment->module, fragment->version, address);
    return offset ? arena_at(offset) : NULL;
}

static void begin(struct fragment *fragment, struct module *module, enum version version)
{
    fragment->module = module;
    fragment->version = version;
    fragment->start = fragment->code.at = arena_reserve_code(FRAGMENT_BYTES);
    fragment->count = 0;
}

/* Adds the code from the address on, unless that is 0. Returns where to enter the fragment. */
static uintptr_t finish(struct fragment *fragment, uintptr_t address)
{
    uint8_t *entry = fragment->start;
    while (address) {
        bool is_within = span_has(fragment->module->code, address);
        uint8_t *known = is_within ? known_translation(fragment, address) : NULL;
        if (is_within && !known && fragment->count < FRAGMENT_MAX_INSTRUCTIONS) {
            address = add_instruction(fragment, address);
            continue;
        }
        if (known && fragment->count == 0 && fragment->code.at == entry) {
            entry = known;
        } else if (known) {
            jump_set(emit_jump(&fragment->code), arena_runnable(known));
        } else if (is_within) {
            add_link(fragment, emit_jump(&fragment->code), address, false);
        } else {
            emit_move_stack(&fragment->code, -RED_ZONE_BYTES);
            emit_push_constant(&fragment->code, address);
            add_lookup(fragment, LOOKUP_JUMP);
        }
        break;
    }

    arena_return_code(fragment->start, FRAGMENT_BYTES, fragment->code.at);
    for (size_t i = 0; i < fragment->count; i++)
        *module_translation(fragment->module, fragment->version,
                            fragment->instructions[i].address) =
            arena_offset(fragment->instructions[i].translation);
    return arena_runnable(entry);
}

/* Does in the original what the link would have done. */
static void leave_for_lack_of_room(const struct link *link, const struct instruction *transfer,
                                   struct frame *frame)
{
    counters_report()->escape = ESCAPE_NO_ROOM;
    frame->resume = link->is_taken_side ? transfer->target : link->address;
    if (link->landing.start) {
        /* The call is made again, by way of a ret that takes our return address off the stack. */
        *(uintptr_t *)frame->registers[RSP] = link->address;
        frame->resume = (uintptr_t)gate_return;
    }
}

static void follow_link(struct hook *hook, struct frame *frame)
{
    struct link *link = (struct link *)hook;
    struct instruction transfer = { 0 };
    if (link->is_taken_side)
        decode(&transfer, link->address, link->module->code);
    if (!arena_has_room(0)) {
        leave_for_lack_of_room(link, &transfer, frame);
        return;
    }
    if (link->landing.start && !atomic_flag_test_and_set(&link->has_added_landing))
        lookup_add(&lookups[link->version][LOOKUP_RETURN], link->landing, transfer.next);

    struct fragment fragment;
    begin(&fragment, link->module, link->version);
    frame->resume = finish(&fragment, link->is_taken_side ? add_taken_side(&fragment, &transfer)
                                                          : link->address);
    jump_set(link->jump, frame->resume);
}

static void add_landing(const struct lookup *lookup, struct module *module, uintptr_t address)
{
    struct fragment fragment;
    begin(&fragment, module, lookup->version);
    struct landing landing = lookup_emit_landing(&fragment.code, lookup, module, address);
    if (lookup->kind != LOOKUP_RETURN)
        probe_arrival(&fragment.code, module, address);
    finish(&fragment, address);
    lookup_add(lookup, landing, address);
}

static void mend_miss(struct hook *hook, struct frame *frame)
{
    const struct lookup *lookup = (struct lookup *)hook;
    uintptr_t *stack = lookup_stack(frame);
    uintptr_t address = stack[0];

    /* A module that was absent may have its landing already. */
    bool was_present = modules_present_at(address);
    struct module *module = modules_find(address);
    bool has_room = arena_has_room(0);
    if (module && has_room) {
        if (was_present)
            add_landing(lookup, module, address);
        frame->resume = lookup_retry(lookup, address);
        return;
    }

    /* Generated code runs as it is. If it is called, it can return to the translation. */
    frame->resume = lookup_way_out(lookup);
    if (lookup->kind == LOOKUP_CALL && has_room)
        stack[1] = translate(stack[1], lookup->version);
    else if (!counters_report()->escape)
        counters_report()->escape = has_room ? ESCAPE_GENERATED_CODE : ESCAPE_NO_ROOM;
}

void translate_set_up(void)
{
    lookups = arena_alloc(VERSION_COUNT * sizeof *lookups);
    for (unsigned version = 0; version < VERSION_COUNT; version++) {
        for (unsigned kind = 0; kind < LOOKUP_KIND_COUNT; kind++) {
            lookups[version][kind] =
                (struct lookup){ .on_miss = { .run = mend_miss, .translates = true },
                                 .kind = kind,
                                 .version = version };
            lookup_create(&lookups[version][kind]);
        }
    }
}

uintptr_t translate(uintptr_t address, enum version version)
{
    struct module *module = modules_find(address);
    if (!module || !arena_has_room(0)) {
        counters_report()->escape = module ? ESCAPE_NO_ROOM : ESCAPE_GENERATED_CODE;
        return address;
    }
    uint32_t known = *module_translation(module, version, address);
    if (known)
        return arena_runnable(arena_at(known));
    struct fragment fragment;
    begin(&fragment, module, version);
    return finish(&fragment, address);
}
