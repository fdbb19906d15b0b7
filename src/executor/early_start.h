/* A fork copies only one thread. So for a program that has others by the time of its fork server,
 * the server can start before the constructors instead, at the price of set-up in every process. */
#ifndef MOBFUZZ_EXECUTOR_EARLY_START_H
#define MOBFUZZ_EXECUTOR_EARLY_START_H

#include "executor/server.h"

/* Starts the server: early if there are such threads and set-up is quick. If it is slow, this puts
 * the target on trial. */
bool early_start_choose(struct server *server, struct error *err);

/* Call it after runs. If the target is on trial, and the last run has failed only for lack of the
 * threads, this starts the server early. It then takes that run back, and all deaths after the
 * first earlier_deaths. */
bool early_start_reconsider(struct server *server, struct batch *batch, size_t earlier_deaths,
                            struct error *err);

#endif
