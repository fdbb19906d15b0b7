#include "tools/blockers/origins.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "tools/blockers/wording.h"

#define NAMED_ARGUMENTS 8u
#define OPTION_BLOCKS   3u
#define GETOPTS         " getopt __posix_getopt getopt_long getopt_long_only "

/* Takes names between spaces. Returns the first that the branch tests, or NULL. */
static const char *tested_among(const struct graph *graph, const struct way *way, const char *names)
{
    FOR_EACH_LINK (link, graph->out, way->from) {
        const char *name = graph->nodes[link->to].name;
        char *word = link->kind == LINK_TEST ? text_format(" %s ", name) : NULL;
        bool is_listed = word && strstr(names, word);
        free(word);
        if (is_listed)
            return name;
    }
    return NULL;
}

static bool needs_letter(const struct way *way)
{
    return way->relation == RELATION_WITHIN && way->low == way->high && way->low <= 'z' &&
           isalnum((int)way->low);
}

/* As for strcmp. */
static bool needs_literal(const struct way *way)
{
    return *way->literal && way->relation == RELATION_WITHIN && !way->low && !way->high;
}

static bool reads_command_line(const struct graph *graph, const struct way *way)
{
    return way->sources & SOURCE_COMMAND_LINE || tested_among(graph, way, GETOPTS "optind optarg ");
}

/* Such as -v or "--verbose", or NULL. */
static char *word_argument(const struct graph *graph, const struct way *way)
{
    if (needs_letter(way) && tested_among(graph, way, GETOPTS))
        return text_format("-%c", (int)way->low);
    bool is_argument = needs_literal(way) && reads_command_line(graph, way);
    return is_argument ? word_bytes(way->literal, strlen(way->literal)) : NULL;
}

/* For a test that only finds that no options are left, those that the function would go on to. */
static char *word_other_arguments(struct blockers *blockers, const struct way *way)
{
    struct text_buffer text = { 0 };
    text_append(&text, "other arguments");
    struct node_set *behind = &blockers->scratch;
    node_set_clear(behind);
    node_set_add(behind, way->to);
    for (size_t next = 0, named = 0; next < behind->count && named < NAMED_ARGUMENTS; next++) {
        const struct way *inner = blockers->visits[behind->members[next]].way;
        char *argument = inner ? word_argument(&blockers->graph, inner) : NULL;
        if (argument)
            text_append(&text, "%s%s", named++ ? ", " : ", such as ", argument);
        free(argument);
        FOR_EACH_LINK (link, blockers->graph.out, behind->members[next])
            if (link->kind == LINK_FLOW && !blockers->reached.has[link->to])
                node_set_add(behind, link->to);
    }
    return text.text;
}

/* Takes the text. */
static char *after(const char *phrase, char *text)
{
    char *whole = text_format("%s %s", phrase, text);
    free(text);
    return whole;
}

char *origins_outside_need(struct blockers *blockers, const struct way *way)
{
    const struct graph *graph = &blockers->graph;
    if (blockers->input_is_arguments && reads_command_line(graph, way))
        return NULL;
    char *argument = word_argument(graph, way);
    if (argument)
        return after(*argument == '-' ? "the option" : "the argument", argument);
    if (reads_command_line(graph, way))
        return word_other_arguments(blockers, way);
    if (*way->literal && tested_among(graph, way, " getenv secure_getenv "))
        return after("another setting of the variable",
                     word_bytes(way->literal, strlen(way->literal)));
    const char *call = tested_among(
        graph, way,
        " getenv secure_getenv isatty time getuid geteuid getpid setlocale nl_langinfo ");
    return call ? text_format("another result of %s()", call) : NULL;
}

static void add_setter(struct setters *setters, struct setter setter)
{
    setters->items =
        memory_grow(setters->items, &setters->capacity, setters->count + 1, sizeof setter);
    setters->items[setters->count++] = setter;
}

static bool could_open(const struct way *way, enum link_kind setting)
{
    bool is_range = way->relation == RELATION_WITHIN;
    if (setting == LINK_SET_ZERO)
        return way->relation != RELATION_NOT_NULL && (!is_range || way_accepts(way, 0));
    if (setting == LINK_SET_CONSTANT)
        return way->relation != RELATION_NULL && (!is_range || way->low || way->high);
    return setting == LINK_SET;
}

static uint32_t function_of(struct blockers *blockers, uint32_t block)
{
    struct node_set *before = &blockers->scratch;
    node_set_clear(before);
    node_set_add(before, block);
    for (size_t next = 0; next < before->count; next++) {
        if (blockers->graph.nodes[before->members[next]].kind == NODE_FUNCTION)
            return before->members[next];
        FOR_EACH_LINK (link, blockers->graph.in, before->members[next])
            if (link->kind == LINK_FLOW)
                node_set_add(before, link->from);
    }
    return block;
}

/* Of a call, only its block is known. */
static uint32_t last_place_in(const struct graph *graph, uint32_t block, uint32_t otherwise)
{
    FOR_EACH_LINK (link, graph->out, block)
        if (link->kind == LINK_HOLD)
            otherwise = link->to;
    return otherwise;
}

static bool add_callers(struct blockers *blockers, const struct way *way, struct setters *setters)
{
    uint32_t parameters = way->sources & (uint32_t)SOURCE_PARAMETERS;
    uint32_t function = function_of(blockers, way->from);
    FOR_EACH_LINK (link, blockers->graph.in, function) {
        if (link->kind == LINK_REFER || link->kind == LINK_FLOW)
            return false;
        if (link->kind == LINK_CALL)
            add_setter(setters,
                       (struct setter){ link->from,
                                        last_place_in(&blockers->graph, link->from, way->place),
                                        (link->detail & parameters) == parameters });
    }
    return setters->count > 0;
}

bool origins_list_setters(struct blockers *blockers, const struct way *way, struct setters *setters)
{
    const struct graph *graph = &blockers->graph;
    if (way->sources & SOURCE_UNKNOWN ||
        (way->sources & (uint32_t)SOURCE_PARAMETERS && !add_callers(blockers, way, setters)))
        return false;
    FOR_EACH_LINK (test, graph->out, way->from) {
        if (test->kind != LINK_TEST)
            continue;
        if (graph->nodes[test->to].kind != NODE_DATA)
            return false;
        FOR_EACH_LINK (link, graph->in, test->to)
            if (could_open(way, link->kind))
                add_setter(setters,
                           (struct setter){ link->from, link->detail, link->kind != LINK_SET });
    }
    return true;
}

/* The block's own branch, or one of the few before it. */
static const struct way *option_before(struct blockers *blockers, uint32_t block)
{
    struct node_set *before = &blockers->scratch;
    node_set_clear(before);
    node_set_add(before, block);
    for (size_t next = 0; next < MIN(before->count, OPTION_BLOCKS); next++) {
        const struct way *way = blockers->visits[before->members[next]].way;
        if (way && (needs_letter(way) || needs_literal(way)))
            return way;
        FOR_EACH_LINK (link, blockers->graph.in, before->members[next])
            if (link->kind == LINK_FLOW && blockers->reached.has[link->from])
                node_set_add(before, link->from);
    }
    return NULL;
}

const struct way *origins_closing_option(struct blockers *blockers, const struct way *way)
{
    if (way->sources || could_open(way, LINK_SET_CONSTANT))
        return NULL;
    FOR_EACH_LINK (test, blockers->graph.out, way->from) {
        FOR_EACH_LINK (link, blockers->graph.in, test->to) {
            bool always_closes = test->kind == LINK_TEST && link->kind == LINK_SET_CONSTANT &&
                                 blockers->visits[link->from].count == blockers->entries.count;
            const struct way *option = always_closes ? option_before(blockers, link->from) : NULL;
            if (option)
                return option;
        }
    }
    return NULL;
}

struct guards origins_guards_of(struct blockers *blockers, uint32_t block)
{
    struct guards guards = { 0 };
    struct node_set *before = &blockers->scratch;
    node_set_clear(before);
    node_set_add(before, block);
    for (size_t next = 0; next < before->count && !guards.blocker; next++) {
        const struct visits *visits = &blockers->visits[before->members[next]];
        const struct way *way = visits->way;
        bool names_something = way && (needs_letter(way) || needs_literal(way));
        if (!guards.telling || (names_something && !guards.names_something))
            guards = (struct guards){ way, names_something, NULL };
        if (visits->blocker && blockers->visits[visits->blocker->way->from].count > 0)
            guards.blocker = visits->blocker;
        FOR_EACH_LINK (link, blockers->graph.in, before->members[next])
            if (link_leads_to_code(link) && !blockers->reached.has[link->from])
                node_set_add(before, link->from);
    }
    return guards;
}
