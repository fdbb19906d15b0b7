/* Which aims a campaign has reached, by the lists in its instances' folders. */
#ifndef MOBFUZZ_REPORT_AIM_SUMMARY_H
#define MOBFUZZ_REPORT_AIM_SUMMARY_H

#include "base/folder.h"

struct aim_summary {
    size_t total;
    struct name_list missed; /* by every instance; the caller frees it */
};

struct aim_summary aim_summary_of(const struct name_list *instances);

/* Says nothing if there were no aims. */
void aim_summary_log(const struct name_list *instances);

#endif
