/* The epoll sets that a server makes as it starts. A fork shares them with its parent, so one run's
 * changes would reach the next. Each run therefore gets copies, made from what is noted here. */
#ifndef MOBFUZZ_RUNTIME_SOCKET_EPOLL_H
#define MOBFUZZ_RUNTIME_SOCKET_EPOLL_H

#include <stdbool.h>

void epoll_sets_install(void);

/* Whether the set holds the descriptor, itself or through another set. */
bool epoll_sets_watch(int set, int fd);

/* Ends the start-up: forgets what has been closed, and notes no more. */
void epoll_sets_settle(void);

/* Puts empty sets in the place of all. No other thread may be waiting on one. */
void epoll_sets_replace(void);

/* Adds to the sets what they held at the end of the start-up, and now lack. */
void epoll_sets_fill(void);

#endif
