/* Linked into the sanitized commands. A finding must not end them with status 1, which many tests
 * expect, and a variable would reach their targets too. */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
    return "abort_on_error=1";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1:print_stacktrace=1";
}
