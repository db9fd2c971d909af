#include "compiler/emit/isa.h"

const struct isa ISAS[YOKE_ISA_COUNT] = {
    [YOKE_ISA_SCALAR] = {"YOKE_SCALAR", "-fno-tree-vectorize -fno-tree-slp-vectorize", 0, 0, 0,
                         false, false, false},
    [YOKE_ISA_SSE2] = {"YOKE_SSE2", "", 16, 16, 'b', false, false, false},
    [YOKE_ISA_AVX2] = {"YOKE_AVX2", "-mavx2 -mfma", 32, 16, 'd', true, true, true},
    [YOKE_ISA_AVX512] = {"YOKE_AVX512", "-mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma", 64, 16,
                         'e', true, true, false},
    [YOKE_ISA_NEON] = {"YOKE_NEON", "", 16, 16, 0, false, false, false},
    [YOKE_ISA_WIDE] = {"YOKE_WIDE", "", 64, 0, 0, false, false, false},
};
