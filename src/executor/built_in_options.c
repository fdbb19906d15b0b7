#include "executor/built_in_options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "protocol/sanitizer_query.h"

/* Only a guard against a library's constructor that never returns. */
#define ANSWER_SECONDS 10

_Noreturn static void become_program(const char *path, const struct word_list *variables,
                                     int output)
{
    clearenv();
    for (size_t i = 0; i < variables->count; i++)
        putenv(variables->items[i]);
    setenv(SANITIZER_QUERY_VARIABLE, "1", true);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });
    dup2(output, STDOUT_FILENO);
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDERR_FILENO);
    alarm(ANSWER_SECONDS);
    execl(path, path, (char *)NULL);
    _exit(EXIT_FAILURE);
}

/* The exit status, or -1. */
static int run_query(const char *path, const struct word_list *variables, int output)
{
    pid_t child = fork();
    if (child < 0)
        return -1;
    if (child == 0)
        become_program(path, variables, output);
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static char *read_answer(int output)
{
    size_t size = (size_t)lseek(output, 0, SEEK_END);
    char *all = memory_alloc(size + 1, 1);
    const char *mark = pread(output, all, size, 0) == (ssize_t)size
                           ? memmem(all, size, SANITIZER_ANSWER_MARK, strlen(SANITIZER_ANSWER_MARK))
                           : NULL;
    char *answer = mark ? text_copy(mark + strlen(SANITIZER_ANSWER_MARK)) : NULL;
    free(all);
    return answer;
}

void built_in_options_ask(struct built_in_options *options, const char *path,
                          const struct word_list *variables)
{
    int output = options->can_answer ? memfd_create("answer", MFD_CLOEXEC) : -1;
    if (output < 0)
        return;
    int status = run_query(path, variables, output);
    options->has_suppressions = status == SANITIZER_ANSWER_SUPPRESSES;
    if (options->has_suppressions || status == SANITIZER_ANSWER_PLAIN)
        options->text = read_answer(output);
    options->is_exact = options->text != NULL;
    close(output);
}
