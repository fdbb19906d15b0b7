#include "binary_mode/choice.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

/* Ours, the loader, and what we bring along. */
static const char never[] =
    TRANSLATOR_LIBRARY ",ld-linux,linux-vdso,libZydis.,libZycore.,libdislocator.,libcrashtrace.";

/* The runtimes of C and C++, where the program's bugs seldom are. */
static const char usually_not[] =
    "libc.,libm.,libmvec.,libdl.,librt.,libpthread.,libresolv.,libutil.,libnss_,libgcc_s.,"
    "libatomic.,libgomp.,libstdc++.,libc++.,libc++abi.,libunwind.,libasan.,libubsan.,liblsan.";

/* Between commas. It is a copy, as the program may write over its environment. */
static char chosen[1024];

void choice_set_up(const char *list)
{
    if (list)
        snprintf(chosen, sizeof chosen, ",%s,", list);
}

static bool is_listed(const char *name, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, ",");
        if (length > 0 && strncmp(name, list, length) == 0)
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
}

bool choice_covers(const char *path)
{
    const char *name = basename(path);
    if (!*path)
        return true;
    if (is_listed(name, never))
        return false;
    if (!*chosen)
        return !is_listed(name, usually_not) && !strstr(path, "/gconv/");
    return strstr(chosen, "," COVER_ALL ",") || is_listed(name, chosen);
}

static int report_file(struct dl_phdr_info *file, size_t info_size, void *context)
{
    (void)info_size;
    struct translator_report *report = context;
    size_t length = strlen(report->covered);
    if (*file->dlpi_name && choice_covers(file->dlpi_name))
        snprintf(report->covered + length, sizeof report->covered - length, ", %s",
                 basename(file->dlpi_name));
    return false;
}

void choice_report(struct translator_report *report)
{
    report->covered[0] = '\0';
    dl_iterate_phdr(report_file, report);
}
