/* A run touches few blocks of a large map. So one pass with no branches finds those blocks, and
 * testing, copying and clearing visit only them. */
#include "protocol/maps.h"

#include <string.h>
#include <sys/param.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

_Static_assert(HEADROOM_TOP <= SITE_BYTES_MASK, "matched_bytes also sums headroom's scores");

/* A hit count's bucket is the greater of these two, looked up by its halves. */
static const uint8_t bucket_of_low[16] = { 0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16 };
static const uint8_t bucket_of_high[16] = { 0,   32,  64,  64,  64,  64,  64,  64,
                                            128, 128, 128, 128, 128, 128, 128, 128 };

static uint8_t bucket_of(uint8_t hits)
{
    return MAX(bucket_of_low[hits & 15], bucket_of_high[hits >> 4]);
}

/* What differs between processors: each of these looks at one block. */
struct kernels {
    bool (*is_touched)(const uint8_t *block);
    uint64_t (*touched_bytes)(const uint8_t *block); /* one bit each */
    bool (*has_new_bucket)(const uint8_t *edges, const uint8_t *seen);
    bool (*has_new_best)(const uint8_t *sites, const uint8_t *seen);
    uint32_t (*matched_bytes)(const uint8_t *sites);
};

ALWAYS_INLINE bool is_touched(const uint8_t *block)
{
    uint8_t any = 0;
    for (unsigned i = 0; i < MAP_BLOCK_BYTES; i++)
        any |= block[i];
    return any;
}

ALWAYS_INLINE uint64_t touched_bytes(const uint8_t *block)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < MAP_BLOCK_BYTES; i++)
        bits |= (uint64_t)(block[i] != 0) << i;
    return bits;
}

ALWAYS_INLINE bool has_new_bucket(const uint8_t *edges, const uint8_t *seen)
{
    unsigned unseen = 0;
    for (unsigned i = 0; i < MAP_BLOCK_BYTES; i++)
        unseen |= bucket_of(edges[i]) & ~seen[i];
    return unseen;
}

ALWAYS_INLINE bool has_new_best(const uint8_t *sites, const uint8_t *seen)
{
    unsigned better = 0;
    for (unsigned i = 0; i < MAP_BLOCK_BYTES; i++)
        better |= sites[i] > seen[i];
    return better;
}

ALWAYS_INLINE uint32_t matched_bytes(const uint8_t *sites)
{
    uint32_t sum = 0;
    for (unsigned i = 0; i < MAP_BLOCK_BYTES; i++)
        sum += sites[i] & SITE_BYTES_MASK;
    return sum;
}

/* One bit for each block of a map. */
#define GROUP_BYTES (64 * MAP_BLOCK_BYTES)
struct touched {
    uint32_t group_count;
    uint64_t groups[MAP_MAX_EDGES / GROUP_BYTES];
};

#define FOR_EACH_TOUCHED(offset, touched)                                                          \
    for (uint32_t group = 0; group < (touched)->group_count; group++)                              \
        for (uint64_t rest = (touched)->groups[group], offset;                                     \
             rest &&                                                                               \
             ((offset) = group * GROUP_BYTES + __builtin_ctzll(rest) * MAP_BLOCK_BYTES, 1);        \
             rest &= rest - 1)

ALWAYS_INLINE void find_touched(struct touched *touched, const uint8_t *map, uint32_t size,
                                struct kernels kernels)
{
    touched->group_count = 0;
    for (uint32_t start = 0; start < size; start += GROUP_BYTES) {
        uint32_t blocks = (MIN(size - start, GROUP_BYTES) + MAP_BLOCK_BYTES - 1) / MAP_BLOCK_BYTES;
        uint64_t bits = 0;
        while (blocks-- > 0)
            bits = 2 * bits + kernels.is_touched(&map[start + blocks * MAP_BLOCK_BYTES]);
        touched->groups[touched->group_count++] = bits;
    }
}

ALWAYS_INLINE uint32_t copy_cells(const struct touched *touched, const uint8_t *map,
                                  bool as_buckets, uint32_t *cells, uint32_t room,
                                  struct kernels kernels)
{
    uint32_t count = 0;
    FOR_EACH_TOUCHED (offset, touched) {
        if (room - count < MAP_BLOCK_BYTES)
            return count;
        for (uint64_t bits = kernels.touched_bytes(map + offset); bits; bits &= bits - 1) {
            uint32_t index = (uint32_t)offset + (uint32_t)__builtin_ctzll(bits);
            cells[count++] = index << 8 | (as_buckets ? bucket_of(map[index]) : map[index]);
        }
    }
    return count;
}

static void clear_gauges(struct gauges *gauges)
{
    gauges->work = 0;
    gauges->stack_bytes = 0;
    gauges->heap_growth = 0;
    gauges->heap_bytes = 0;
    memset(gauges->own, 0, sizeof gauges->own);
    gauges->has_headroom = false;
    gauges->object_count = 0;
}

/* Completes the counters, and returns whether the run set a record. */
static bool take_gauges(struct gauges *gauges, const struct seen *seen, struct record *record)
{
    uint64_t *counters = record->counters;
    counters[COUNTER_WORK] = gauges->work;
    counters[COUNTER_STACK_BYTES] = gauges->stack_bytes;
    counters[COUNTER_HEAP_BYTES] = gauges->heap_bytes;
    memcpy(&counters[COUNTER_FIRST_OWN], gauges->own, sizeof gauges->own);
    record->deepest_function = gauges->deepest_function;
    clear_gauges(gauges);

    uint8_t best_step = seen->stack_steps[stack_slot(record->deepest_function)];
    return reaches_a_threshold(seen, counters) ||
           (seen->watch_stack && stack_step(counters[COUNTER_STACK_BYTES]) > best_step);
}

ALWAYS_INLINE void collect(const struct maps *maps, const struct seen *seen, struct record *record,
                           uint32_t *cells, uint32_t room, struct kernels kernels)
{
    uint8_t *edges = maps->edges;
    uint8_t *sites = maps->sites;
    struct touched edge_blocks;
    struct touched site_blocks;
    find_touched(&edge_blocks, edges, maps->edge_count, kernels);
    find_touched(&site_blocks, sites, maps->site_count, kernels);
    uint8_t *headroom = maps->headroom;
    bool has_headroom = maps->gauges && maps->gauges->has_headroom;
    struct touched headroom_blocks;
    find_touched(&headroom_blocks, headroom, has_headroom ? maps->headroom_count : 0, kernels);

    bool may_be_new = false;
    FOR_EACH_TOUCHED (offset, &edge_blocks)
        may_be_new |= kernels.has_new_bucket(edges + offset, seen->edges + offset);
    FOR_EACH_TOUCHED (offset, &site_blocks) {
        may_be_new |=
            seen->watch_sites && kernels.has_new_best(sites + offset, seen->sites + offset);
        record->counters[COUNTER_CMP_BYTES] += kernels.matched_bytes(sites + offset);
    }
    FOR_EACH_TOUCHED (offset, &headroom_blocks) {
        may_be_new |= kernels.has_new_best(headroom + offset, seen->headroom + offset);
        record->counters[COUNTER_HEADROOM_SCORE] += kernels.matched_bytes(headroom + offset);
    }
    may_be_new |= maps->gauges && take_gauges(maps->gauges, seen, record);

    if (may_be_new || record->has_trace) {
        uint32_t edge_cells = copy_cells(&edge_blocks, edges, true, cells, room, kernels);
        record->has_trace = true;
        record->edge_cells = edge_cells;
        record->site_cells =
            copy_cells(&site_blocks, sites, false, cells + edge_cells, room - edge_cells, kernels);
        uint32_t used = edge_cells + record->site_cells;
        record->headroom_cells =
            copy_cells(&headroom_blocks, headroom, false, cells + used, room - used, kernels);
    }

    FOR_EACH_TOUCHED (offset, &edge_blocks)
        memset(edges + offset, 0, MAP_BLOCK_BYTES);
    FOR_EACH_TOUCHED (offset, &site_blocks)
        memset(sites + offset, 0, MAP_BLOCK_BYTES);
    FOR_EACH_TOUCHED (offset, &headroom_blocks)
        memset(headroom + offset, 0, MAP_BLOCK_BYTES);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi")))

AVX2 ALWAYS_INLINE __m256i half(const uint8_t *block, size_t which)
{
    return _mm256_loadu_si256((const __m256i *)block + which);
}

AVX2 ALWAYS_INLINE bool either_is_set(__m256i first, __m256i second)
{
    __m256i both = _mm256_or_si256(first, second);
    return !_mm256_testz_si256(both, both);
}

AVX2 ALWAYS_INLINE __m256i look_up(const uint8_t table[16], __m256i indexes)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table)),
                               _mm256_and_si256(indexes, _mm256_set1_epi8(15)));
}

AVX2 ALWAYS_INLINE __m256i buckets_of(__m256i hits)
{
    return _mm256_max_epu8(look_up(bucket_of_low, hits),
                           look_up(bucket_of_high, _mm256_srli_epi16(hits, 4)));
}

AVX2 ALWAYS_INLINE bool is_touched_avx2(const uint8_t *block)
{
    return either_is_set(half(block, 0), half(block, 1));
}

AVX2 ALWAYS_INLINE uint64_t zero_bytes_in(__m256i bytes)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

AVX2 ALWAYS_INLINE uint64_t touched_bytes_avx2(const uint8_t *block)
{
    return ~(zero_bytes_in(half(block, 0)) | zero_bytes_in(half(block, 1)) << 32);
}

AVX2 ALWAYS_INLINE bool has_new_bucket_avx2(const uint8_t *edges, const uint8_t *seen)
{
    return either_is_set(_mm256_andnot_si256(half(seen, 0), buckets_of(half(edges, 0))),
                         _mm256_andnot_si256(half(seen, 1), buckets_of(half(edges, 1))));
}

AVX2 ALWAYS_INLINE bool has_new_best_avx2(const uint8_t *sites, const uint8_t *seen)
{
    return either_is_set(_mm256_subs_epu8(half(sites, 0), half(seen, 0)),
                         _mm256_subs_epu8(half(sites, 1), half(seen, 1)));
}

AVX2 ALWAYS_INLINE uint32_t matched_bytes_avx2(const uint8_t *sites)
{
    __m256i mask = _mm256_set1_epi8(SITE_BYTES_MASK);
    __m256i pairs = _mm256_add_epi8(_mm256_and_si256(half(sites, 0), mask),
                                    _mm256_and_si256(half(sites, 1), mask));
    __m256i sums = _mm256_sad_epu8(pairs, _mm256_setzero_si256());
    return (uint32_t)(sums[0] + sums[1] + sums[2] + sums[3]);
}

AVX2 static void collect_avx2(const struct maps *maps, const struct seen *seen,
                              struct record *record, uint32_t *cells, uint32_t room)
{
    collect(maps, seen, record, cells, room,
            (struct kernels){ is_touched_avx2, touched_bytes_avx2, has_new_bucket_avx2,
                              has_new_best_avx2, matched_bytes_avx2 });
}

bool cpu_has_avx2(void)
{
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    /* Bits 1 and 2 say that the kernel saves the vector registers. */
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & 6) == 6 && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2) &&
           (b & bit_BMI);
}
#else
bool cpu_has_avx2(void)
{
    return false;
}
#endif

void maps_collect(const struct maps *maps, const struct seen *seen, struct record *record,
                  uint32_t *cells, uint32_t room)
{
#ifdef __x86_64__
    if (maps->use_avx2) {
        collect_avx2(maps, seen, record, cells, room);
        return;
    }
#endif
    collect(
        maps, seen, record, cells, room,
        (struct kernels){ is_touched, touched_bytes, has_new_bucket, has_new_best, matched_bytes });
}

struct maps maps_of_channel(struct channel *channel, bool use_avx2)
{
    uint32_t edges_used = channel->response.chunks.edges_used;
    uint32_t sites_used = channel->response.chunks.sites_used;
    uint32_t headroom_used = channel->response.chunks.headroom_used;
    return (struct maps){ .edges = channel->live.edges,
                          .sites = channel->live.sites,
                          .gauges = &channel->live.gauges,
                          .edge_count = MIN(edges_used, MAP_MAX_EDGES),
                          .site_count = MIN(sites_used, MAP_MAX_SITES),
                          .use_avx2 = use_avx2,
                          .headroom = channel->live.headroom,
                          .headroom_count = MIN(headroom_used, MAP_MAX_SITES),
                          .selection = &channel->live.selection };
}

void maps_clear(const struct maps *maps)
{
    memset(maps->edges, 0, maps->edge_count);
    if (maps->gauges) {
        memset(maps->sites, 0, maps->site_count);
        if (maps->gauges->has_headroom)
            memset(maps->headroom, 0, maps->headroom_count);
        clear_gauges(maps->gauges);
    }
}
