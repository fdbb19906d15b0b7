/* Constructs that a careless probe would break. It prints a result for each, after throwing an
 * exception through ten frames as often as its argument says. */
#include <cstdio>
#include <cstdlib>

#if __has_include(<coroutine>) && __cplusplus >= 202002L
#include <coroutine>
#define HAS_COROUTINES
#endif

namespace shapes
{

int cleanups;

struct Guard {
    ~Guard()
    {
        cleanups++;
    }
};

__attribute__((noinline)) inline void throw_from(int levels)
{
    Guard guard;
    if (levels == 0)
        throw levels;
    throw_from(levels - 1);
}

int computed_goto(int steps)
{
    static void *const labels[] = { &&even, &&odd };
    int total = 0;
even:
    total += 2;
odd:
    total += 1;
    if (--steps > 0)
        goto *labels[steps & 1];
    return total;
}

int asm_goto(int value)
{
    if (value > 1)
        __asm__ goto("" : : : : elsewhere);
    if (value > 0)
        return 1;
elsewhere:
    return 2;
}

__attribute__((naked, noinline)) void naked()
{
    __asm__("ret");
}

__attribute__((noinline)) int count_down(int left, int total)
{
    if (left == 0)
        return total;
    [[clang::musttail]] return count_down(left - 1, total + 1);
}

#ifdef HAS_COROUTINES
struct Generator {
    struct promise_type {
        int value = 0;
        Generator get_return_object()
        {
            return { std::coroutine_handle<promise_type>::from_promise(*this) };
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        std::suspend_always yield_value(int next)
        {
            value = next;
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<promise_type> handle;
};

Generator squares(int count)
{
    for (int i = 0; i < count; i++)
        co_yield i *i;
}

void print_squares(int count)
{
    Generator generator = squares(count);
    for (generator.handle(); !generator.handle.done(); generator.handle())
        std::printf("%d\n", generator.handle.promise().value);
    generator.handle.destroy();
}
#endif

} // namespace shapes

extern "C" {
static int answer()
{
    return 42;
}

__attribute__((noinline)) static bool has_answer()
{
    static volatile int wide = 0x12345678;
    return wide == 0x12345678;
}

int (*resolve_answer())()
{
    return has_answer() ? answer : nullptr;
}
}

#ifdef NO_IFUNC
#define resolved answer
#else
int resolved() __attribute__((ifunc("resolve_answer")));
#endif

int main(int argc, char **argv)
{
    using namespace shapes;
    long throws = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
    for (long i = 0; i < throws; i++) {
        try {
            throw_from(10);
        } catch (int) {
            cleanups++;
        }
    }
    naked();
    std::printf("%d %d %d %d %d\n", cleanups, computed_goto(argc + 5), asm_goto(argc),
                count_down(argc * 1000000, 0), resolved());
#ifdef HAS_COROUTINES
    print_squares(argc + 2);
#endif
}
