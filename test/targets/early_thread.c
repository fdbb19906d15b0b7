/* Hands each input to a thread that is older than the fork server. With -DHARNESS that starts in
 * LLVMFuzzerInitialize, with -DDEFERRED before __AFL_INIT, and otherwise in a constructor.
 * Set-up takes SET_UP_MS. With -DIDLE no input needs the thread, and with -DIMPATIENT a run that
 * lacks it crashes. */
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static sem_t job, done;
static uint8_t first_byte;

static void *work(void *unused)
{
    while (sem_wait(&job) == 0 && first_byte != 'X')
        sem_post(&done);
    abort();
    return unused;
}

#if !defined(HARNESS) && !defined(DEFERRED)
__attribute__((constructor))
#endif
static void
start_thread(void)
{
    pthread_t thread;
    sem_init(&job, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, work, NULL);
#ifdef SET_UP_MS
    usleep(SET_UP_MS * 1000);
#endif
}

static void hand_over(uint8_t byte)
{
    first_byte = byte;
#if defined(IMPATIENT)
    sem_post(&job);
    if (sem_timedwait(&done, &(struct timespec){ .tv_sec = time(NULL) + 2 }) != 0)
        abort();
#elif !defined(IDLE)
    sem_post(&job);
    sem_wait(&done);
#endif
}

#ifdef HARNESS

int LLVMFuzzerInitialize(const int *argc, char **const *argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char **const *argv)
{
    (void)argc, (void)argv;
    start_thread();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hand_over(size > 0 ? data[0] : 0);
    return 0;
}

#else

int main(void)
{
#ifdef DEFERRED
    start_thread();
    __AFL_INIT();
#endif
    uint8_t byte = 0;
    if (read(STDIN_FILENO, &byte, 1) >= 0)
        hand_over(byte);
    return 0;
}

#endif
