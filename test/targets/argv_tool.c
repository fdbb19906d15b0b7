/* Prints its arguments in brackets. Some are options, which act on the next. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is(const char *text, const char *word)
{
    return strcmp(text, word) == 0;
}

static void tell(int result)
{
    if (result < 0)
        printf("no");
    else
        fputs("yes", stdout);
}

static void obey(const char *option, const char *value)
{
    if (is(option, "--create"))
        tell(open(value, O_WRONLY | O_CREAT | O_EXCL, 0600));
    if (is(option, "--overwrite"))
        tell(open(value, O_WRONLY | O_TRUNC));
    if (is(option, "--remove"))
        tell(remove(value));
    if (is(option, "--truncate"))
        tell(truncate(value, 0));
    if (is(option, "--take"))
        tell(rename(value, "taken"));
    if (is(option, "--link"))
        tell(link(value, "link"));
    if (is(option, "--mkdir"))
        tell(mkdir(value, 0700));
    if (is(option, "--chmod"))
        chmod(value, 0);
    if (is(option, "--touch"))
        utimensat(AT_FDCWD, value, NULL, 0);
    if (is(option, "--read"))
        tell(open(value, O_RDONLY));
    if (is(option, "--socket"))
        tell(socket(AF_INET, SOCK_STREAM, 0));
    if (is(option, "--mode") && is(value, "boom"))
        abort();
}

#ifdef EARLY_THREAD
/* A thread that is older than main does the work. */
static sem_t asked, done;
static char **job;

static void *work(void *unused)
{
    for (; sem_wait(&asked) == 0; sem_post(&done))
        obey(job[-1], job[0]);
    return unused;
}

__attribute__((constructor)) static void start_thread(void)
{
    pthread_t thread;
    sem_init(&asked, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, work, NULL);
}

static void act_on(char **argument)
{
    job = argument;
    sem_post(&asked);
    sem_wait(&done);
}
#else
static void act_on(char **argument)
{
    obey(argument[-1], argument[0]);
}
#endif

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        printf("[%s]", argv[i]);
        act_on(argv + i);
    }
    return argv[argc] != NULL || getchar() != EOF;
}
