#include "report/statsd.h"

#include <ctype.h>
#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "config.h"
#include "report/stats_file.h"

/* With this, the datagram stays under the 4 KiB that the smallest servers read. */
#define BANNER_MAX_BYTES 64

#define NO_METRICS "No metrics are sent: "

struct tag_form {
    const char *name;
    const char *open; /* NULL for no tags */
    const char *close;
    char equals;
    bool follows_value;
};

static const struct tag_form no_tags;
static const struct tag_form tag_forms[] = {
    { "dogstatsd", "|#", "", ':', true },
    { "influxdb", ",", "", '=', false },
    { "librato", "#", "", '=', false },
    { "signalfx", "[", "]", '=', false },
};

/* Keys of fuzzer_stats. */
static const char *const metrics[] = {
    "cycles_done",    "cycles_wo_finds", "execs_done",      "execs_per_sec",  "corpus_count",
    "corpus_favored", "corpus_found",    "corpus_imported", "max_depth",      "cur_item",
    "pending_favs",   "pending_total",   "corpus_variable", "saved_crashes",  "saved_hangs",
    "total_crashes",  "slowest_exec_ms", "edges_found",     "var_byte_count",
};

static const struct tag_form *find_tag_form(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(tag_forms); i++)
        if (strcmp(name, tag_forms[i].name) == 0)
            return &tag_forms[i];
    if (name)
        log_warning("Metrics have no tags: AFL_STATSD_TAGS_FLAVOR is '%s', and not dogstatsd, "
                    "influxdb, librato or signalfx.",
                    name);
    return &no_tags;
}

/* getaddrinfo would take a number above the last port for a smaller one. */
static bool is_port(const char *text)
{
    uint64_t number = 0;
    const char *rest = option_read_number(text, &number);
    return rest && !*rest && number >= 1 && number <= UINT16_MAX;
}

/* Servers listen on IPv4 unless told otherwise, and a datagram cannot try one and then the other.
 */
static const struct addrinfo *prefer_ipv4(const struct addrinfo *addresses)
{
    for (const struct addrinfo *each = addresses; each; each = each->ai_next)
        if (each->ai_family == AF_INET)
            return each;
    return addresses;
}

static int connect_to(const char *host, const char *port)
{
    struct addrinfo *addresses = NULL;
    int failure =
        getaddrinfo(host, port, &(struct addrinfo){ .ai_socktype = SOCK_DGRAM }, &addresses);
    if (failure) {
        log_warning(NO_METRICS "AFL_STATSD_HOST is '%s': %s.", host, gai_strerror(failure));
        return -1;
    }
    const struct addrinfo *server = prefer_ipv4(addresses);
    int fd = socket(server->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, server->ai_addr, server->ai_addrlen) != 0) {
        log_warning(NO_METRICS "cannot reach %s: %s.", host, strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(addresses);
    return fd;
}

void statsd_open(struct statsd *statsd, const struct statsd_settings *settings)
{
    if (!settings->is_on)
        return;
    const char *port = settings->port ? settings->port : "8125";
    if (!is_port(port)) {
        log_warning(NO_METRICS "AFL_STATSD_PORT is '%s', and not a number from 1 to 65535.", port);
        return;
    }
    statsd->socket = connect_to(settings->host ? settings->host : "127.0.0.1", port);
    if (statsd->socket >= 0)
        statsd->tags = find_tag_form(settings->tags);
}

void statsd_close(struct statsd *statsd)
{
    if (statsd->tags)
        close(statsd->socket);
    *statsd = (struct statsd){ 0 };
}

static void print_tags(const struct tag_form *form, const char *banner, FILE *out)
{
    if (!form->open)
        return;
    fprintf(out, "%sbanner%c", form->open, form->equals);
    for (size_t i = 0; banner[i] && i < BANNER_MAX_BYTES; i++)
        fputc(isalnum((unsigned char)banner[i]) || strchr("-./", banner[i]) ? banner[i] : '_', out);
    fprintf(out, ",afl_version%c%s%s", form->equals, AFL_VERSION, form->close);
}

static void print_metric(const struct tag_form *form, const char *name, const struct status *status,
                         FILE *out)
{
    fprintf(out, "fuzzing.%s", strcmp(name, "cycles_done") == 0 ? "cycle_done" : name);
    if (!form->follows_value)
        print_tags(form, status->settings->banner, out);
    fputc(':', out);
    stats_file_print_value(status, name, out);
    fputs("|g", out);
    if (form->follows_value)
        print_tags(form, status->settings->banner, out);
    fputc('\n', out);
}

void statsd_send(struct statsd *statsd, const struct status *status)
{
    if (!statsd->tags)
        return;
    struct text_stream stream;
    text_stream_begin(&stream);
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        print_metric(statsd->tags, metrics[i], status, stream.out);
    char *text = text_stream_end(&stream);
    if (send(statsd->socket, text, stream.size, 0) < 0 && !statsd->has_warned) {
        log_warning("Metrics are being lost: %s. Check the StatsD server, AFL_STATSD_HOST and "
                    "AFL_STATSD_PORT.",
                    strerror(errno));
        statsd->has_warned = true;
    }
    free(text);
}
