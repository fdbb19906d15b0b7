#include "base/sha1.h"

#include <endian.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)64)

static uint32_t rotate(uint32_t word, unsigned bits)
{
    return word << bits | word >> (32 - bits);
}

static uint32_t mix(unsigned round, uint32_t b, uint32_t c, uint32_t d)
{
    if (round < 20)
        return ((b & c) | (~b & d)) + 0x5a827999;
    if (round < 40)
        return (b ^ c ^ d) + 0x6ed9eba1;
    if (round < 60)
        return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    return (b ^ c ^ d) + 0xca62c1d6;
}

static void absorb(uint32_t state[5], const uint8_t *block)
{
    uint32_t words[80];
    memcpy(words, block, BLOCK_BYTES);
    for (unsigned i = 0; i < 80; i++)
        words[i] = i < 16 ? be32toh(words[i])
                          : rotate(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);

    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
    for (unsigned round = 0; round < 80; round++) {
        uint32_t next = rotate(a, 5) + mix(round, b, c, d) + e + words[round];
        e = d;
        d = c;
        c = rotate(b, 30);
        b = a;
        a = next;
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
}

struct sha1 sha1_of(const void *bytes, size_t size)
{
    uint32_t state[5] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0 };
    const uint8_t *next = bytes;
    size_t left = size;
    for (; left >= BLOCK_BYTES; left -= BLOCK_BYTES, next += BLOCK_BYTES)
        absorb(state, next);

    uint8_t tail[2 * BLOCK_BYTES] = { 0 };
    uint64_t bits = htobe64((uint64_t)size * 8);
    size_t tail_size = left + 1 + sizeof bits > BLOCK_BYTES ? 2 * BLOCK_BYTES : BLOCK_BYTES;
    if (left > 0)
        memcpy(tail, next, left);
    tail[left] = 0x80;
    memcpy(tail + tail_size - sizeof bits, &bits, sizeof bits);
    for (size_t at = 0; at < tail_size; at += BLOCK_BYTES)
        absorb(state, tail + at);

    struct sha1 digest;
    snprintf(digest.hex, sizeof digest.hex, "%08x%08x%08x%08x%08x", state[0], state[1], state[2],
             state[3], state[4]);
    return digest;
}
