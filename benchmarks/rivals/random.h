/* The models' random numbers, by SplitMix64. */
#include <stdbool.h>
#include <stdint.h>

static inline uint64_t random_bits(void) {
    static uint64_t state = 1;
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

static inline int below(int count) { return (random_bits() >> 32) * count >> 32; }
static inline bool chance(double p) { return (random_bits() >> 11) * 0x1p-53 < p; }
