#include "compiler/emit/isa.h"

const struct isa ISAS[YOKE_ISA_COUNT] = {
    [YOKE_ISA_SCALAR] = {"YOKE_SCALAR", .flags = "-fno-tree-vectorize -fno-tree-slp-vectorize"},
    [YOKE_ISA_SSE2] = {"YOKE_SSE2", "", 16, 16, .mvec_letter = 'b'},
    [YOKE_ISA_AVX2] = {"YOKE_AVX2", "-mavx2 -mfma", 32, 16, 'd', .least_masked_bytes = 4,
                       .rounds = true, .blends = true, .streams = true, .widens = true,
                       .halves = true},
    [YOKE_ISA_AVX512] = {"YOKE_AVX512", "-mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma", 64, 16,
                         'e', .least_masked_bytes = 1, .has_bit_masks = true, .rounds = true,
                         .streams = true, .widens = true, .narrows = true},
    [YOKE_ISA_NEON] = {"YOKE_NEON", "", 16, .least_sqrt_bytes = 16},
    [YOKE_ISA_WIDE] = {"YOKE_WIDE", "", .bytes = 64},
};
