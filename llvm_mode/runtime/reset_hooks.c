#include "llvm_mode/runtime/reset_hooks.h"

#ifdef __x86_64__

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"

#define MAX_STUBS           320
#define HANDLER_STACK_BYTES (128u << 10)

/* A jump reaches twice as far, and the program's next mappings come nowhere near. */
#define STUBS_BELOW_TEXT (1L << 30)

#define ANY_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

#define JUMP_BYTES     5
#define LEAD_MAX_BYTES 14

enum { OP_JUMP = 0xe9, OP_LOAD_EAX = 0xb8, OP_COMPARE_BYTE = 0x80, OP_FS = 0x64 };

static const uint16_t hooked_calls[] = {
    /* Those that may be spared the kernel, or a trap */
    SYS_read, SYS_pread64, SYS_write, SYS_lseek, SYS_openat, SYS_close, SYS_fcntl, SYS_fstat,
    SYS_newfstatat, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_brk, SYS_prlimit64,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_madvise, SYS_futex, SYS_set_robust_list,
    SYS_exit_group,
    /* Those that would cost a trap unless seen */
    SYS_access, SYS_readlink, SYS_getdents64, SYS_ioctl, SYS_writev, SYS_pwrite64, SYS_statx
};

struct __attribute__((packed)) jump {
    uint8_t opcode;
    int32_t distance;
};

/* The routes below know the offsets from call on. */
struct __attribute__((packed)) stub {
    uint8_t lead[33]; /* fills it from the end; a branch grows to three times its length */
    uint8_t point_r11_at_call[7];
    uint8_t load_rcx[2];
    const void *route_at;
    uint8_t jump_through_rcx[2];
    uint8_t call[SYSCALL_INSTRUCTION_BYTES];
    struct jump after_libcs_call;
    struct jump to_libcs_call;
};

/* As hook_handler pushes them. */
struct registers {
    long rax, rdi, rsi, rdx, r10, r8, r9;
};

#define USED_BY_ASSEMBLY static __attribute__((used))

void hook_libc(void), hook_stub(void), hook_handler(void), hook_abandoned(void);
static void (*volatile hook_route)(void) = hook_libc;
USED_BY_ASSEMBLY uint8_t *hook_stack_top;
USED_BY_ASSEMBLY volatile bool hook_is_inside;
static bool (*the_handler)(struct call *call);

static struct stub *stubs;
static size_t stub_count;
static bool has_hooked_read;
static struct range lent_stubs;

__asm__(".pushsection .text\n"
        "hook_libc:\n"
        "    add $7, %r11\n"
        "hook_stub:\n"
        "    jmp *%r11\n"
        "hook_handler:\n"
        "    mov %rsp, %rcx\n"
        "    mov hook_stack_top(%rip), %rsp\n"
        "    .irp r, rcx, r11, rbx, rbp, r12, r13, r14, r15, r9, r9, r8, r10, rdx, rsi, rdi, rax\n"
        "    push %\\r\n"
        "    .endr\n"
        "    sub $256, %rsp\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps %xmm\\n, 16 * \\n(%rsp)\n"
        "    .endr\n"
        "    movb $1, hook_is_inside(%rip)\n"
        "    lea 256(%rsp), %rdi\n"
        "    call hook_serve\n"
        "    jmp 1f\n"
        "hook_abandoned:\n"
        "    mov hook_stack_top(%rip), %rsp\n"
        "    sub $384, %rsp\n"
        "    mov $7, %eax\n"
        "1:  movb $0, hook_is_inside(%rip)\n"
        "    add %rax, 368(%rsp)\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps 16 * \\n(%rsp), %xmm\\n\n"
        "    .endr\n"
        "    add $256, %rsp\n"
        "    .irp r, rax, rdi, rsi, rdx, r10, r8, r9, r9, r15, r14, r13, r12, rbp, rbx, r11, rsp\n"
        "    pop %\\r\n"
        "    .endr\n"
        "    jmp *%r11\n"
        ".popsection\n");

/* Returns where to go on, as an offset from the stub's call. */
USED_BY_ASSEMBLY size_t hook_serve(struct registers *saved)
{
    /* A signal may have changed the route since the stub took it. */
    if (hook_route != hook_handler)
        return 0;
    struct call call = { .number = saved->rax,
                         .args = { saved->rdi, saved->rsi, saved->rdx, saved->r10, saved->r8,
                                   saved->r9 } };
    hook_route = hook_stub;
    bool is_served = the_handler(&call);
    hook_route = hook_handler;
    if (is_served)
        saved->rax = call.result;
    return is_served ? SYSCALL_INSTRUCTION_BYTES : 0;
}

/* ---- Installing ---- */

static bool is_branch(const uint8_t *code)
{
    return code[0] == 0x74 || code[0] == 0x75;
}

/* The length of an instruction that a stub can repeat, or 0: a move or test among registers, a
 * constant, a short branch on zero, or either of libc's tests for other threads. */
static size_t movable_length(const uint8_t *code)
{
    if (code[0] == OP_COMPARE_BYTE && code[1] == 0x3d && code[6] == 0)
        return 7;
    if (memcmp(code, "\x64\x8b\x04\x25\x18\0\0\0", 8) == 0)
        return 8;
    if (is_branch(code))
        return 2;
    if ((code[0] & 0xf8) == OP_LOAD_EAX)
        return 5;
    size_t prefix = (code[0] & 0xf0) == 0x40;
    uint8_t opcode = code[prefix];
    bool is_among_registers = code[prefix + 1] >= 0xc0;
    return is_among_registers && (opcode == 0x89 || opcode == 0x31 || opcode == 0x85) ? prefix + 2
                                                                                      : 0;
}

/* read's number is 0, which takes too few bytes for a jump, so its test for threads is taken. */
static bool begins_hooked_call(const uint8_t *code)
{
    if (code[0] == OP_COMPARE_BYTE)
        return memcmp(code + 9, "\x31\xc0\x0f\x05", 4) == 0;
    if (code[0] == OP_FS)
        return memcmp(code + 12, "\x0f\x05", 2) == 0;
    uint32_t number = 0;
    memcpy(&number, code + 1, sizeof number);
    for (size_t i = 0; code[0] == OP_LOAD_EAX && i < COUNT_OF(hooked_calls); i++)
        if (number == hooked_calls[i])
            return true;
    return false;
}

/* Code cannot be decoded backwards. But after these bytes, a prefix or the start of an operand in
 * memory, what looks like a lead may be the rest of another instruction. */
static bool may_take_next_byte(uint8_t byte)
{
    return (byte & 0xf0) == 0x40 || byte == 0x24 || byte == 0x66 || (byte >= 0x80 && byte <= 0x8d);
}

/* The start of the instructions that lead to this call; NULL if it is not to be hooked. */
static uint8_t *find_lead(uint8_t *call)
{
    for (uint8_t *lead = call - JUMP_BYTES; lead >= call - LEAD_MAX_BYTES; lead--) {
        uint8_t *code = lead;
        while (code < call && movable_length(code))
            code += movable_length(code);
        if (code != call || may_take_next_byte(lead[-1]))
            continue;
        if (begins_hooked_call(lead))
            return lead;
        if (*lead == OP_LOAD_EAX)
            break;
    }
    return NULL;
}

static struct jump jump_between(const void *from, const void *to)
{
    return (struct jump){ OP_JUMP, (int32_t)((intptr_t)to - (intptr_t)from - JUMP_BYTES) };
}

/* Copies instructions so that they finish at end, and returns their start. */
static uint8_t *move_code(const uint8_t *code, const uint8_t *call, uint8_t *end)
{
    uint8_t *start = end;
    for (const uint8_t *each = code; each < call; each += movable_length(each))
        start -= is_branch(each) ? 1 + JUMP_BYTES : movable_length(each);
    for (uint8_t *copy = start; code < call; code += movable_length(code)) {
        if (is_branch(code)) {
            *copy++ = 0x0f;
            struct jump branch = jump_between(copy, code + 2 + (int8_t)code[1]);
            branch.opcode = code[0] + 0x10;
            copy = mempcpy(copy, &branch, sizeof branch);
            continue;
        }
        memcpy(copy, code, movable_length(code));
        if (code[0] == OP_COMPARE_BYTE)
            ((struct jump *)(copy + 1))->distance += (int32_t)(code - copy);
        copy += movable_length(code);
    }
    return start;
}

static void divert(uint8_t *lead, const uint8_t *call)
{
    struct stub *stub = &stubs[stub_count++];
    *stub = (struct stub){ .point_r11_at_call = { 0x4c, 0x8d, 0x1d, 12 },
                           .load_rcx = { 0x48, 0xb9 },
                           .route_at = (const void *)&hook_route,
                           .jump_through_rcx = { 0xff, 0x21 },
                           .call = { 0x0f, 0x05 },
                           .after_libcs_call = jump_between(&stub->after_libcs_call,
                                                            call + SYSCALL_INSTRUCTION_BYTES),
                           .to_libcs_call = jump_between(&stub->to_libcs_call, call) };
    *(struct jump *)lead = jump_between(lead, move_code(lead, call, stub->point_r11_at_call));
}

/* _exit loops over two calls, and never returns. So all of it is replaced by the usual shape. */
static void hook_exit(struct range text)
{
    static const uint8_t body[] = { OP_LOAD_EAX, SYS_exit_group, 0, 0, 0, 0x0f, 0x05, 0xf4 };
    uintptr_t function = (uintptr_t)_Exit;
    if (range_contains(text, (struct range){ function, function + sizeof body }))
        memcpy((void *)function, body, sizeof body);
}

static void hook_calls(struct range text)
{
    hook_exit(text);
    uint8_t *call = (uint8_t *)text.start + LEAD_MAX_BYTES + 1;
    for (; stub_count < MAX_STUBS && (uintptr_t)call + LEAD_MAX_BYTES < text.end; call++) {
        uint8_t *lead = call[0] == 0x0f && call[1] == 0x05 ? find_lead(call) : NULL;
        if (lead) {
            has_hooked_read |= *lead != OP_LOAD_EAX;
            divert(lead, call);
        }
    }
}

static bool protect(struct range range, int access)
{
    return sys_call(SYS_mprotect, range.start, range.end - range.start, access) == 0;
}

static bool has_stubs_near(struct range text)
{
    if (!stubs && text.start > STUBS_BELOW_TEXT) {
        long room = sys_call(SYS_mmap, text.start - STUBS_BELOW_TEXT, MAX_STUBS * sizeof *stubs,
                             ANY_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        stubs = room < 0 ? NULL : (struct stub *)room;
    }
    return stubs && labs((long)text.start - (long)stubs) < STUBS_BELOW_TEXT * 3 / 2;
}

static int hook_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    const char *name = strrchr(object->dlpi_name, '/');
    if (!name || (strcmp(name, "/libc.so.6") != 0 && strcmp(name, "/ld-linux-x86-64.so.2") != 0))
        return 0;
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        struct range text = { page_floor(start), start + segment->p_memsz };
        if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
            has_stubs_near(text) && protect(text, ANY_ACCESS)) {
            hook_calls(text);
            protect(text, PROT_READ | PROT_EXEC);
        }
    }
    return 0;
}

const volatile void *hooks_lend(struct range range)
{
    lent_stubs = range;
    return (const volatile void *)&hook_route;
}

void hooks_install(void)
{
    if (lent_stubs.start)
        return;
    dl_iterate_phdr(hook_object, NULL);
    protect(hooks_stubs(), PROT_READ | PROT_EXEC);
}

/* ---- In a worker ---- */

struct range hooks_stubs(void)
{
    return stubs ? (struct range){ (uintptr_t)stubs, (uintptr_t)(stubs + MAX_STUBS) } : lent_stubs;
}

bool hooks_see_reading(void)
{
    return has_hooked_read || lent_stubs.start;
}

bool hooks_set_handler(bool (*handler)(struct call *call))
{
    uint8_t *stack = hooks_stubs().start ? sys_map_aside(HANDLER_STACK_BYTES, MAP_PRIVATE) : NULL;
    hook_stack_top = stack ? stack + HANDLER_STACK_BYTES : NULL;
    the_handler = handler;
    return stack != NULL;
}

enum route hooks_route(enum route route)
{
    static void (*const routes[])(void) = { hook_libc, hook_stub, hook_handler };
    enum route before = ROUTE_LIBC;
    while (before < ROUTE_HANDLER && routes[before] != hook_route)
        before++;
    hook_route = routes[route];
    return before;
}

void hooks_hide(ucontext_t *context)
{
    greg_t *instruction = &context->uc_mcontext.gregs[REG_RIP];
    size_t index = ((uintptr_t)*instruction - (uintptr_t)stubs) / sizeof *stubs;
    if (index >= stub_count)
        return;
    const struct stub *stub = &stubs[index];
    greg_t past_call = *instruction - (greg_t)stub->call;
    if (past_call == 0 || past_call == SYSCALL_INSTRUCTION_BYTES)
        *instruction = (greg_t)(stub + 1) + stub->to_libcs_call.distance + past_call;
}

bool hooks_were_interrupted(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    return (uintptr_t)hook_stack_top - (uintptr_t)registers[REG_RSP] <= HANDLER_STACK_BYTES ||
           (registers[REG_RIP] >= (greg_t)hook_handler &&
            registers[REG_RIP] < (greg_t)hook_abandoned);
}

bool hooks_abandon(ucontext_t *context)
{
    if (hook_is_inside)
        context->uc_mcontext.gregs[REG_RIP] = (greg_t)hook_abandoned;
    return hook_is_inside;
}

#endif
