/* Every tunable of MobFuzz, with its reason. Sizes that the fuzzer and a compiled target must
 * agree on are not tunable: they are in llvm_mode/protocol.h. */
#ifndef MOBFUZZ_CONFIG_H
#define MOBFUZZ_CONFIG_H

#define MOBFUZZ_VERSION "0.1.0"

/* The AFL release whose interface we keep. Scripts read it from banners and fuzzer_stats. */
#define AFL_VERSION "2.57b"

/* AFL's limit, so that corpora move between the two fuzzers in both directions. */
#define INPUT_MAX_BYTES (1u << 20)

#endif
