/* The entry point that libFuzzer, AFL++ and MobFuzz all call once for each input. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stddef.h>
#include <stdint.h>

/* Image harnesses skip larger pictures, whose decoding would measure only memory bandwidth. */
#define HARNESS_MAX_IMAGE_SIDE 1024

#ifdef __cplusplus
extern "C" {
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
