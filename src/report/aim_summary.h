/* Which aims a campaign has reached, by the lists in its instances' folders. */
#ifndef MOBFUZZ_REPORT_AIM_SUMMARY_H
#define MOBFUZZ_REPORT_AIM_SUMMARY_H

#include "base/folder.h"

struct aim_summary {
    struct name_list reached; /* by any instance */
    struct name_list unsure;  /* a run may have crashed there */
    struct name_list missed;
    size_t total;
};

struct aim_summary aim_summary_of(const struct name_list *instances);
void aim_summary_free(struct aim_summary *summary);

/* Says nothing if there were no aims. */
void aim_summary_log(const struct name_list *instances);

#endif
