/* What a rewriter of machine code could break, for -Q. It does the trick that its argument names,
 * and prints the result. Then it takes a branch for each byte of its input, so that a trace shows
 * whether the run was still being followed. */
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

long data_in_code(void), flags_kept(void), red_zone_kept(void), odd_branches(void);
long inside_an_instruction(void), far_data(void), callee_pops(void), by_the_stack(void);
long vectors_kept(void);

__asm__(
    ".intel_syntax noprefix\n"
    ".data\n"
    ".balign 16\n"
    "word_a: .quad 5, 6\n"
    "word_b: .quad 0\n"
    ".text\n"

    /* The bytes read as a branch and a call, and the last would swallow the next instruction. */
    "data_in_code: mov rax, [rip + 1f]; jmp 2f\n"
    "1: .byte 0x74, 0x05, 0xe8, 1, 2, 3, 0x48, 0xb8\n"
    "2: test rax, rax; jz 3f; inc rax\n"
    "3: ret\n"

    /* One comparison serves a branch, a call, a return and an indirect jump. */
    "flags_kept: mov eax, 0x7fffffff; add eax, 1; mov eax, 0; jc 3f; jno 3f\n"
    "call 4f; lea rcx, [rip + 1f]; jmp rcx\n"
    "1: js 2f; ret\n"
    "2: seto al; sets ah\n"
    "3: ret\n"
    "4: jo 5f; ud2\n"
    "5: ret\n"

    "red_zone_kept: mov ecx, 16\n"
    "1: mov rax, rcx; neg rax; mov [rsp + 8 * rax], rcx; cmp ecx, 0x12345; je 2f; dec ecx\n"
    "jz 2f; jns 1b\n"
    "2: lea rax, [rip + 3f]; jmp rax\n"
    "3: xor eax, eax; mov rcx, -16\n"
    "4: add rax, [rsp + 8 * rcx]; inc rcx; jnz 4b; ret\n"

    "odd_branches: xor eax, eax; mov ecx, 9\n"
    "1: add rax, rcx; loop 1b; jrcxz 2f; ud2\n"
    "2: ret\n"

    /* The constant holds `inc eax; ret`. */
    "inside_an_instruction: mov eax, 0xc3c0ff; call inside_an_instruction + 1; ret\n"

    "far_data: push qword ptr [rip + word_a]; pop qword ptr [rip + word_b]\n"
    "lock add qword ptr [rip + word_b], 0x1234; movdqa xmm1, [rip + word_a]\n"
    "pshufd xmm0, [rip + word_a], 0x4e; paddq xmm0, xmm1; movq rax, xmm0\n"
    "imul r9, [rip + word_b], 3; add rax, r9; mov [rip + word_b], rsp\n"
    "cmp rsp, [rip + word_b]; sete cl; add al, cl; mov ah, [rip + word_a]\n"
    "lea r10d, [rip + word_a]; lea r11, [rip + word_a]; sub r10d, r11d; add rax, r10; ret\n"

    "by_the_stack: lea rax, [rip + 2f]; push rax; call [rsp]; lea rcx, [rip + 1f]\n"
    "mov [rsp], rcx; jmp [rsp]\n"
    "1: pop rcx; ret\n"
    "2: mov eax, 77; ret\n"

    /* The translator runs in the midst of this, and uses libc. */
    "vectors_kept: vpcmpeqd ymm0, ymm0, ymm0; vmovdqa ymm9, ymm0; std; xor eax, eax; jz 1f; ud2\n"
    "1: pushfq; cld; vpand ymm0, ymm0, ymm9; vpmovmskb eax, ymm0; pop rcx; and ecx, 0x400\n"
    "add rax, rcx; vzeroupper; ret\n"

    "callee_pops: push 8; call 1f; ret\n"
    "1: mov rax, [rsp + 8]; ret 8\n"
    ".att_syntax\n");

static long wide_vectors(void)
{
    return __builtin_cpu_supports("avx2") ? vectors_kept() : 0;
}

static long own_code(void)
{
    long sum = 0;
    for (int i = 0; i < 64; i++)
        sum = sum * 3 % 1000003 + ((const volatile uint8_t *)own_code)[i];
    return sum;
}

__attribute__((noinline)) static long own_stack(void)
{
    void *frames[16];
    int count = backtrace(frames, 16);
    return count > 2 && frames[1] == __builtin_return_address(0);
}

static jmp_buf way_back;

__attribute__((noinline)) static void leap(int depth)
{
    if (depth == 0)
        longjmp(way_back, 3);
    leap(depth - 1);
    puts("not reached");
}

static long long_jump(void)
{
    if (setjmp(way_back) == 0)
        leap(5);
    return 3;
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    signals += number;
}

static long handler(void)
{
    signal(SIGUSR1, count_signal);
    raise(SIGUSR1);
    return signals;
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void *sort_numbers(void *result)
{
    int numbers[500];
    char text[32];
    for (int i = 0; i < 500; i++)
        numbers[i] = i * 7919 % 1013;
    qsort(numbers, 500, sizeof *numbers, compare);
    snprintf(text, sizeof text, "%.1f", numbers[100] / 3.0);
    *(long *)result = (long)strtod(text, NULL);
    return NULL;
}

/* They translate the same code at the same time. */
static long threads(void)
{
    pthread_t ids[6];
    long results[6];
    long sum = 0;
    for (int i = 0; i < 6; i++)
        pthread_create(&ids[i], NULL, sort_numbers, &results[i]);
    for (int i = 0; i < 6; i++)
        sum += pthread_join(ids[i], NULL) + results[i];
    return sum;
}

static ucontext_t outer, inner;

static void coroutine(void)
{
    for (;; signals++)
        swapcontext(&inner, &outer);
}

static long contexts(void)
{
    static struct {
        char below[1 << 14];
        char stack[2048];
    } room;
    getcontext(&inner);
    inner.uc_stack = (stack_t){ .ss_sp = room.stack, .ss_size = sizeof room.stack };
    makecontext(&inner, coroutine, 0);
    for (int i = 0; i < 4; i++)
        swapcontext(&outer, &inner);
    for (size_t i = 0; i < sizeof room.below; i++)
        signals += room.below[i] != 0;
    return signals;
}

static long generated_code(void)
{
    uint8_t *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long sum = 0;
    for (uint8_t value = 1; value < 4; value++) {
        memcpy(code, (uint8_t[]){ 0xb8, value, 0, 0, 0, 0xc3 }, 6); /* mov eax, value; ret */
        sum = 10 * sum + ((long (*)(void))code)();
    }
    return sum;
}

static long child(void)
{
    int status = 0;
    if (fork() == 0)
        execlp("sh", "sh", "-c", "! grep -q afl-binary /proc/$$/maps && exit 7", NULL);
    wait(&status);
    return WEXITSTATUS(status);
}

/* Its input names libraries, which get the same address in turn. */
static long plug_ins(void)
{
    char name[64];
    long sum = 0;
    while (scanf("%63s", name) == 1) {
        void *library = dlopen(name, RTLD_NOW);
        sum = 10 * sum + ((long (*)(void))dlsym(library, "answer"))();
        dlclose(library);
    }
    return sum;
}

/* No real program would tell. */
static long only_translated(void)
{
    int first = getchar();
    if (!dlopen("afl-binary-rt.so", RTLD_LAZY | RTLD_NOLOAD))
        return 0;
    if (first == '!')
        abort();
    return first == '~' ? pause() : 0;
}

static int ignore_texts(const char *a, const char *b)
{
    return a != b;
}

static int (*volatile comparer)(const char *, const char *);

/* A call through a pointer is no call of strcmp for good. */
static long changing_callee(void)
{
    long sum = 0;
    for (volatile long turn = 0; turn < 2; turn++) {
        comparer = turn ? ignore_texts : strcmp;
        register const char *a __asm__("rdi") = turn ? (const char *)1 : "a";
        register const char *b __asm__("rsi") = "a";
        int result;
        __asm__ volatile("sub $128, %%rsp; call *%3; add $128, %%rsp"
                         : "=a"(result), "+r"(a), "+r"(b)
                         : "m"(comparer)
                         : "rcx", "rdx", "r8", "r9", "r10", "r11", "memory");
        sum += result;
    }
    return sum;
}

#define TRICK(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }
static const struct {
    const char *name;
    long (*run)(void);
} tricks[] = {
    TRICK(data_in_code),
    TRICK(flags_kept),
    TRICK(red_zone_kept),
    TRICK(odd_branches),
    TRICK(inside_an_instruction),
    TRICK(far_data),
    TRICK(by_the_stack),
    TRICK(wide_vectors),
    TRICK(callee_pops),
    TRICK(own_code),
    TRICK(own_stack),
    TRICK(long_jump),
    TRICK(handler),
    TRICK(threads),
    TRICK(contexts),
    TRICK(generated_code),
    TRICK(child),
    TRICK(plug_ins),
    TRICK(only_translated),
    TRICK(changing_callee),
};

int main(int argc, char **argv)
{
    long result = -1;
    for (size_t i = 0; i < sizeof tricks / sizeof *tricks; i++)
        if (argc > 1 && strcmp(argv[1], tricks[i].name) == 0)
            result = tricks[i].run();
    printf("%ld\n", result);
    while (getchar() != EOF)
        signals++;
    return (int)(result & 63);
}
