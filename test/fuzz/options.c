/* afl-fuzz's command line and variables: a word to a line, with NAME=value lines first. */
#include <unistd.h>

#include "executor/environment.h"
#include "feedback/objectives.h"
#include "settings/command_line.h"
#include "test/fuzz/harness.h"

#define MAX_WORDS 64

static void use(const struct settings *settings)
{
    struct error err;
    combination chosen = 0;
    const struct objective_names declared = { { "own" } };
    require(!objectives_choose(settings->objectives, &declared, &chosen, &err) || chosen != 0);
    require(settings->mutation.min_bytes <= settings->mutation.max_bytes);

    struct word_list variables = { 0 };
    environment_build(&variables, &settings->target, &(struct program){ 0 },
                      &(struct shared_memory){ 0 }, true, &err);
    word_list_free(&variables);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!path_exists("program"))
        require(symlink("/bin/true", "program") == 0);
    char *text = as_harmless_text(data, size);
    char *variables[MAX_WORDS + 1] = { "PATH=." };
    char *argv[MAX_WORDS + 1] = { "afl-fuzz" };
    int variable_count = 1;
    int argc = 1;
    for (char *rest = text; rest && argc + variable_count < MAX_WORDS;) {
        char *word = strsep(&rest, "\n");
        if (argc == 1 && *word != '-' && strchr(word, '='))
            variables[variable_count++] = word;
        else
            argv[argc++] = word;
    }

    char **inherited = environ;
    struct settings settings;
    struct error err = { 0 };
    environ = variables;
    enum options_result result = settings_parse(&settings, argc, argv, &err);
    require(result != OPTIONS_FAILED || (*err.headline && *err.cause));
    if (result == OPTIONS_PARSED)
        use(&settings);
    environ = inherited;
    free(text);
    return 0;
}
