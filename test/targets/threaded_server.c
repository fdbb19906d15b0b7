/* threaded_server WAY: a server whose threads are there before its first client, each asleep in its
 * own way. With WAY at "second", the first thread is not the one that accepts. With
 * "watched" before it, further threads abort when their timeouts pass.
 *
 * It adds a line to the file "starts" as it starts. It aborts if a thread finds itself changed, or
 * gets a job that nobody in this run gave it, and on the message "boom". */
#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#define WATCHDOG_SECONDS 2

enum { BY_PIPE, BY_EPOLL, BY_SEMAPHORE, BY_SIGNAL, WAY_COUNT };

static pthread_t workers[WAY_COUNT];
static int jobs[2], events;
static sem_t has_job, is_ready;
static _Atomic int client = -1;
static _Thread_local long own_way;

static void insist(long is_true)
{
    if (!is_true)
        abort();
}

static void await_job(long way, int set)
{
    uint64_t word;
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    if (way == BY_PIPE)
        insist(read(jobs[0], &word, 1) == 1);
    if (way == BY_EPOLL)
        insist(epoll_wait(set, &(struct epoll_event){ 0 }, 1, -1) == 1 &&
               read(events, &word, sizeof word) > 0);
    if (way == BY_SEMAPHORE)
        insist(sem_wait(&has_job) == 0);
    if (way == BY_SIGNAL)
        insist(sigwaitinfo(&wanted, NULL) == SIGUSR1);
}

static void give_job(long way)
{
    if (way == BY_PIPE)
        insist(write(jobs[1], "!", 1) == 1);
    if (way == BY_EPOLL)
        eventfd_write(events, 1);
    if (way == BY_SEMAPHORE)
        sem_post(&has_job);
    if (way == BY_SIGNAL)
        pthread_kill(workers[way], SIGUSR1);
}

static void *work(void *way)
{
    char name[16] = "";
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_setname_np(pthread_self(), "worker");
    own_way = (long)way;
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, events, &(struct epoll_event){ .events = EPOLLIN });
    sem_post(&is_ready);

    await_job(own_way, set);
    pthread_getname_np(pthread_self(), name, sizeof name);
    pthread_sigmask(SIG_BLOCK, NULL, &all);
    insist(client >= 0 && own_way == (long)way && strcmp(name, "worker") == 0 &&
           sigismember(&all, SIGTERM));
    return way;
}

/* No run lasts as long as these wait, but all the runs together do. */
static void *watch_over(void *way)
{
    struct timespec end;
    sem_t never;
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += WATCHDOG_SECONDS;
    if ((long)way == 0)
        sem_timedwait(&never, &end);
    if ((long)way == 1)
        clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &end, NULL);
    if ((long)way == 2)
        poll(&(struct pollfd){ .fd = -1 }, 1, 1000 * WATCHDOG_SECONDS);
    if ((long)way == 3)
        sleep(WATCHDOG_SECONDS);
    abort();
}

/* A new thread would get a worker's stack if libc took that for free. */
static void *fill_stack(void *argument)
{
    volatile char bytes[1 << 16];
    for (size_t i = 0; i < sizeof bytes; i += 8)
        bytes[i] = 1;
    return argument;
}

static void work_for_a_while(void)
{
    struct timespec began, now;
    clock_gettime(CLOCK_MONOTONIC, &began);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - began.tv_sec) * 1000 + (now.tv_nsec - began.tv_nsec) / 1000000 < 400);
}

/* Returns with the worker's pipe still full. */
static void leave_job_behind(void)
{
    insist(write(jobs[1], "!!!", 3) == 3);
    pthread_join(workers[BY_PIPE], NULL);
}

static void *serve(void *unused)
{
    struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    insist(bind(listener, (void *)&address, sizeof address) == 0 && listen(listener, 1) == 0);
    int fd = accept(listener, NULL, NULL);
    char text[16] = "";
    insist(read(fd, text, sizeof text - 1) >= 0 && strcmp(text, "boom") != 0);
    client = fd;
    if (strcmp(text, "slow") == 0)
        work_for_a_while();
    if (strcmp(text, "litter") == 0)
        leave_job_behind(), _exit(0);

    pthread_t newcomer;
    pthread_create(&newcomer, NULL, fill_stack, NULL);
    pthread_join(newcomer, NULL);
    for (long way = 0; way < WAY_COUNT; way++) {
        void *result = NULL;
        give_job(way);
        insist(pthread_join(workers[way], &result) == 0 && result == (void *)way);
    }
    fprintf(fopen("runs", "a"), "served %d\n", getpid());
    exit(0);
    return unused;
}

int main(int argc, char **argv)
{
    FILE *starts = fopen("starts", "a");
    insist(starts && fputs("start\n", starts) >= 0 && fclose(starts) == 0 && pipe(jobs) == 0);
    events = eventfd(0, 0);
    sem_init(&has_job, 0, 0);
    sem_init(&is_ready, 0, 0);
    for (long way = 0; way < WAY_COUNT; way++) {
        pthread_create(&workers[way], NULL, work, (void *)way);
        sem_wait(&is_ready);
    }
    for (long way = 0; way < 4 && strcmp(argv[1], "watched") == 0; way++)
        pthread_create(&(pthread_t){ 0 }, NULL, watch_over, (void *)way);
    if (strcmp(argv[argc - 1], "second") != 0)
        return serve(NULL) != NULL;
    pthread_create(&(pthread_t){ 0 }, NULL, serve, NULL);
    pause();
    abort();
}
