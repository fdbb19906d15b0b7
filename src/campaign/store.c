#include "campaign/store.h"

#include "corpus/seeds.h"

static struct output_config output_config_of(const struct settings *settings)
{
    return (struct output_config){ .input = settings->input,
                                   .folder = settings->output,
                                   .instance = settings->sync.instance.name,
                                   .is_main = settings->sync.instance.is_main,
                                   .auto_resume = settings->auto_resume,
                                   .fuzzer_argv = settings->argv,
                                   .target_argv = settings->target.argv,
                                   .memory_limit_bytes = settings->target.memory_limit_bytes,
                                   .target = &settings->target,
                                   .sanitizer_builds = settings->sanitizer_builds.paths,
                                   .sanitizer_build_count = settings->sanitizer_builds.count };
}

bool store_check(const struct settings *settings, struct error *err)
{
    const struct output_config config = output_config_of(settings);
    return output_check(&config, err);
}

bool store_open(struct store *store, const struct settings *settings, struct rng *rng,
                struct error *err)
{
    const struct output_config config = output_config_of(settings);
    *store = (struct store){ 0 };
    if (!output_open(&store->output, &config, err))
        return false;
    queue_init(&store->queue, &store->output);
    if (seeds_load(&store->queue, settings->shuffle_seeds ? rng : NULL, err) &&
        findings_open(&store->findings, &store->output, err)) {
        queue_begin_journal(&store->queue);
        return true;
    }
    store_close(store);
    return false;
}

void store_close(struct store *store)
{
    findings_close(&store->findings);
    queue_free(&store->queue);
    output_close(&store->output);
}
