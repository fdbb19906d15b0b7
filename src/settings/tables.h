/* The rows of afl-fuzz's options and variables. To add a setting, add a field and a row. */
#ifndef MOBFUZZ_SETTINGS_TABLES_H
#define MOBFUZZ_SETTINGS_TABLES_H

#include "settings/settings.h"

/* The algorithm's options as given. Their defaults depend on the policy, which may come last. */
struct algorithm_choices {
    enum policy policy;
    enum arm_rule arms; /* these two are their enum's count unless given */
    enum energy_rule energy;
    const char *switches;
    const char *objectives;
    double round_seconds; /* these four are NAN unless given */
    double lambda;
    double gamma;
    double nic_threshold;
    bool no_nic;
};

struct option_table campaign_options(struct settings *settings);
struct option_table algorithm_options(struct algorithm_choices *choices);
struct option_table mutation_options(struct mutation_settings *mutation);
struct option_table sync_options(struct sync_settings *sync);
struct option_table stop_options(struct stop_settings *stop);
struct option_table statsd_options(struct statsd_settings *statsd);
struct option_table host_options(struct host_settings *host);

/* What scripts for AFL and AFL++ may hold, and we lack. */
struct option_table foreign_options(void);

#endif
