/* The numbers and names of AFL's fork server protocol, which we speak from both ends: to other
 * compilers' binaries, and to other fuzzers. Every message is one native-endian 32-bit word. */
#ifndef MOBFUZZ_PROTOCOL_AFL_H
#define MOBFUZZ_PROTOCOL_AFL_H

#define AFL_CONTROL_FD 198 /* the target reads requests here */
#define AFL_STATUS_FD  199 /* and writes its hello, then a process id and a status per run */

#define AFL_MAP_VARIABLE        "__AFL_SHM_ID"
#define AFL_INPUT_VARIABLE      "__AFL_SHM_FUZZ_ID"
#define AFL_PERSISTENT_VARIABLE "__AFL_PERSISTENT"
#define AFL_DEFERRED_VARIABLE   "__AFL_DEFER_FORKSRV"

/* The input segment holds a 32-bit length, then up to this many bytes. */
#define AFL_INPUT_BYTES (1u << 20)

/* The hello of AFL++ up to 4.10c: a set of option bits. */
#define AFL_OPTIONS_PRESENT     0x80000001u
#define AFL_OPTION_MAP_SIZE     0x40000000u
#define AFL_OPTION_DICTIONARY   0x10000000u
#define AFL_OPTION_SHARED_INPUT 0x01000000u
#define AFL_OPTION_SIZE_BITS    0x00fffffeu /* (map size - 1) << 1 */

#endif
