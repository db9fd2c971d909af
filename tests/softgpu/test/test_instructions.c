/* Instructions that compilers seldom write, and edge cases, with results worked out from the PTX
 * manual and IEEE 754. Each case leaves its result in %h, %w or %d, of 16, 32 and 64 bits. */
#include "test/harness.h"

struct example {
    const char *ptx;
    uint64_t result;
};

#define IF_TRUE " selp.b32 %w, 1, 0, %p"
#define ONE "0f3f800000"
#define TINY "0f30800000"
#define QUIET_NAN "0f7fc00000"

static const struct example INTEGERS[] = {
    {"add.sat.s32 %w, 0x7fffffff, 5", 0x7fffffff},
    {"sub.sat.s32 %w, -2147483647, 5", 0x80000000},
    {"add.cc.u32 %w, -1, 1; addc.cc.u32 %w, -1, 0; addc.u32 %w, 5, 0", 6},
    {"sub.cc.u64 %d, 0, 1; subc.cc.u64 %d, 7, 7; subc.u64 %d, 5, 0", 4},
    {"add.cc.u32 %w, -1, 1; addc.u32 %w, 0, 0; addc.u32 %w, %w, 0", 2},
    {"mad.lo.cc.u32 %w, -1, 1, 1; madc.hi.u32 %w, -1, 4, 10", 14},
    {"mad.hi.cc.u64 %d, -1, -1, 2; madc.lo.u64 %d, 3, 4, 0", 13},
    {"mad.hi.sat.s32 %w, 0x7fffffff, 0x7fffffff, 0x7fffffff", 0x7fffffff},
    {"mul.hi.s64 %d, -1, 2", UINT64_MAX},
    {"mul.hi.u64 %d, -1, 16", 15},
    {"mul.hi.u16 %h, 0xffff, 0xffff", 0xfffe},
    {"mul.wide.s16 %w, -2, 0x7fff", 0xffff0002},
    {"mad.wide.u32 %d, -1, 2, 3", 0x200000001},
    {"mul24.lo.s32 %w, 0x1ffffff, 3", 0xfffffffd},
    {"mul24.hi.u32 %w, 0xffffff, 0x10000", 0xffffff},
    {"mad24.lo.u32 %w, 0x1000002, 3, 4", 10},
    {"dp4a.u32.u32 %w, 0x01020304, 0xff010101, 7", 271},
    {"dp4a.u32.s32 %w, 0x01020304, 0xff010101, 7", 15},
    {"dp2a.lo.u32.u32 %w, 0x0096004d, 0xffff0203, 1", 532},
    {"dp2a.hi.s32.u32 %w, 0xffff0005, 0x0203ffff, 0", 13},
    {"sad.s32 %w, -3, 4, 10", 17},
    {"div.s32 %w, 0x80000000, -1", 0x80000000},
    {"rem.s64 %d, -7, 3", UINT64_MAX},
    {"div.u16 %h, 7, 0", 0x7b7b},
    {"shl.b32 %w, 1, 32", 0},
    {"shr.u64 %d, -1, 64", 0},
    {"shr.s16 %h, 0x8000, 99", 0xffff},
    {"shf.l.wrap.b32 %w, 0x12345678, 0x9abcdef0, 36", 0xabcdef01},
    {"shf.l.clamp.b32 %w, 0x12345678, 0x9abcdef0, 36", 0x12345678},
    {"shf.r.wrap.b32 %w, 0x12345678, 0x9abcdef1, 36", 0x11234567},
    {"shf.r.clamp.b32 %w, 0x12345678, 0x9abcdef0, 36", 0x9abcdef0},
    {"bfe.u32 %w, 0xabcd, 4, 8", 0xbc},
    {"bfe.s32 %w, 0xabcd, 4, 8", 0xffffffbc},
    {"bfe.s32 %w, 0x80000000, 28, 8", 0xfffffff8},
    {"bfe.s64 %d, -1, 3, 0", 0},
    {"bfi.b32 %w, 0xabc, 0x11111111, 8, 8", 0x1111bc11},
    {"bfi.b64 %d, 0xff, 0, 60, 8", 0xf000000000000000},
    {"prmt.b32 %w, 0x33228100, 0x77665544, 0x7942", 0x77ff4422},
    {"lop3.b32 %w, 0xff00ff00, 0x12345678, 0xabcdef01, 0xca", 0x12cd5601},
    {"popc.b64 %w, -2", 63},
    {"clz.b32 %w, 0", 32},
    {"brev.b32 %w, 6", 0x60000000},
    {"bfind.s32 %w, -5", 2},
    {"bfind.u64 %w, 0", 0xffffffff},
    {"bfind.shiftamt.u32 %w, 0x100", 23},
    {"cnot.b16 %h, 0", 1},
    {"mov.b32 {%h, _}, 0x12345678; mov.b64 %d, {1, 2, 3, %h}; mov.b16 %h, 0", 0x5678000300020001},
    {"mov.b32 %w, 1; list: .branchtargets a, b; brx.idx %w, list; a: mov.b32 %w, 9; b: not.b32 %w, "
     "%w",
     0xfffffffe},
};

static const struct example COMPARISONS[] = {
    {"setp.lo.u32 %p, 1, -1;" IF_TRUE, 1},
    {"setp.lt.s32 %p, 1, -1;" IF_TRUE, 0},
    {"setp.ne.f32 %p, " QUIET_NAN ", " ONE ";" IF_TRUE, 0},
    {"setp.equ.f32 %p, " QUIET_NAN ", " ONE ";" IF_TRUE, 1},
    {"setp.num.f64 %p, 1.0, 2.0;" IF_TRUE, 1},
    {"setp.eq.ftz.f32 %p, 0f00000001, 0f80000000;" IF_TRUE, 1},
    {"setp.eq.s32 %q|%p, 1, 2; setp.gt.and.s32 %p, 2, 1, !%q;" IF_TRUE, 1},
    {"setp.eq.s32 %q, 1, 1; setp.eq.xor.s32 %q|%p, 1, 2, %q;" IF_TRUE, 0},
    {"set.gt.u32.f64 %w, 2.0, 1.5e0", 0xffffffff},
    {"set.le.f32.s16 %w, -1, 0", 0x3f800000},
    {"slct.b32.s32 %w, 1, 2, -1", 2},
    {"slct.b32.f32 %w, 1, 2, 0f80000000", 1},
    {"slct.ftz.b32.f32 %w, 1, 2, 0f80000001", 1},
    {"testp.subnormal.f32 %p, 0f00000001;" IF_TRUE, 1},
    {"testp.finite.f32 %p, 0f7f800000;" IF_TRUE, 0},
};

static const struct example CONVERSIONS[] = {
    {"cvt.s32.s8 %w, 0x80", 0xffffff80},
    {"cvt.s8.u32 %w, 0x1ff", 0xffffffff},
    {"cvt.sat.u8.s32 %w, -5", 0},
    {"cvt.sat.s16.u64 %h, -1", 0x7fff},
    {"cvt.rni.s32.f64 %w, 2.5", 2},
    {"cvt.rmi.s32.f64 %w, -2.5", 0xfffffffd},
    {"cvt.rpi.u16.f32 %h, 0f00000001", 1},
    {"cvt.rpi.ftz.u16.f32 %h, 0f00000001", 0},
    {"cvt.rzi.u32.f64 %w, -7.0", 0},
    {"cvt.rzi.s64.f64 %d, 1e19", INT64_MAX},
    {"cvt.rzi.u64.f64 %d, 1e19", 10000000000000000000U},
    {"cvt.rzi.s32.f32 %w, " QUIET_NAN, 0},
    {"cvt.rzi.s64.f32 %d, " QUIET_NAN, 0x8000000000000000},
    {"cvt.rn.f32.u64 %w, -1", 0x5f800000},
    {"cvt.rz.f32.u64 %w, -1", 0x5f7fffff},
    {"cvt.rp.f32.s32 %w, 0x1000001", 0x4b800001},
    {"cvt.rm.f64.s64 %d, -9007199254740993", 0xc340000000000001},
    {"cvt.rz.f32.f64 %w, 1e300", 0x7f7fffff},
    {"cvt.rp.f32.f64 %w, 1e-300", 1},
    {"cvt.rn.ftz.f32.f64 %w, -1e-40", 0x80000000},
    {"cvt.sat.f32.f32 %w, 0f40000000", 0x3f800000},
    {"cvt.sat.f32.f32 %w, " QUIET_NAN, 0},
};

static const struct example FLOATS[] = {
    {"add.rp.f32 %w, " ONE ", " TINY, 0x3f800001},
    {"sub.rz.f32 %w, " ONE ", " TINY, 0x3f7fffff},
    {"sub.rm.f32 %w, " ONE ", " ONE, 0x80000000},
    {"add.rp.f64 %d, 1.0, 1e-300", 0x3ff0000000000001},
    {"mul.rp.f32 %w, 0f3f800001, 0f3f800001", 0x3f800003},
    {"mul.rz.f64 %d, 1e300, 1e300", 0x7fefffffffffffff},
    {"mul.ftz.f32 %w, 0f00800000, 0f3f000000", 0},
    {"fma.rn.f32 %w, 0f3f800001, 0f3f800001, 0fbf800002", 0x28800000},
    {"fma.rm.f32 %w, " TINY ", 0fb0800000, " ONE, 0x3f7fffff},
    {"fma.rn.sat.f32 %w, " ONE ", " ONE ", " ONE, 0x3f800000},
    {"div.rz.f32 %w, " ONE ", 0f40400000", 0x3eaaaaaa},
    {"rcp.rp.f64 %d, 3.0", 0x3fd5555555555556},
    {"sqrt.rm.f64 %d, 2.0", 0x3ff6a09e667f3bcc},
    {"sqrt.rp.f32 %w, 0f40000000", 0x3fb504f4},
    {"sqrt.rn.f32 %w, 0fbf800000", 0x7fffffff},
    {"min.f32 %w, 0f00000000, 0f80000000", 0x80000000},
    {"max.f32 %w, " QUIET_NAN ", " ONE, 0x3f800000},
    {"max.NaN.f32 %w, " QUIET_NAN ", " ONE, 0x7fffffff},
    {"copysign.f32 %w, 0f80000000, " ONE, 0xbf800000},
    {"div.approx.f32 %w, 0f7f000000, 0f7f000000", 0},
    {"rcp.approx.ftz.f32 %w, 0f007fffff", 0x7f800000},
    {"rcp.approx.ftz.f64 %d, 3.0", 0x3fd5555500000000},
    {"rsqrt.approx.f32 %w, 0f40800000", 0x3f000000},
    {"ex2.approx.f32 %w, 0fc3000000", 0x00200000},
    {"ex2.approx.ftz.f32 %w, 0fc3000000", 0},
    {"lg2.approx.f32 %w, 0f41000000", 0x40400000},
    {"sin.approx.f32 %w, 0f3fc90fdb", 0x3f800000},
    {"cos.approx.ftz.f32 %w, 0f40490fdb", 0xbf800000},
    {"tanh.approx.f32 %w, 0fff800000", 0xbf800000},
};

static const char *kernel_of_examples(const struct example *examples, int count)
{
    const char *ptx = PTX_HEADER ".visible .entry probe(.param .u64 out) {\n"
                                 ".reg .b16 %h; .reg .b32 %w; .reg .b64 %d, %out, %wide;\n"
                                 ".reg .pred %p, %q; ld.param.u64 %out, [out];\n";
    for (int i = 0; i < count; i++)
        ptx = arena_format(&scratch,
                           "%s mov.b16 %%h, 0; mov.b32 %%w, 0; mov.b64 %%d, 0;\n{ %s; }\n"
                           "cvt.u64.u16 %%wide, %%h; or.b64 %%d, %%d, %%wide;\n"
                           "cvt.u64.u32 %%wide, %%w; or.b64 %%d, %%d, %%wide;\n"
                           "st.global.u64 [%%out + %d], %%d;\n",
                           ptx, examples[i].ptx, 8 * i);
    return arena_format(&scratch, "%s}\n", ptx);
}

static void check(const struct example *examples, int count)
{
    CUdeviceptr out = allocate(count * sizeof(uint64_t));
    OK(run(kernel_of(load_module(kernel_of_examples(examples, count)), "probe"), 1, 1, out, 0));
    const uint64_t *got = download(out, count * sizeof(uint64_t));
    for (int i = 0; i < count; i++)
        if (got[i] != examples[i].result)
            fail_msg("'%s' gives %#lx, not %#lx", examples[i].ptx, got[i], examples[i].result);
}

static void integer_instructions_follow_the_manual(void **state)
{
    (void)state;
    check(INTEGERS, COUNT(INTEGERS));
}

static void comparisons_follow_the_manual(void **state)
{
    (void)state;
    check(COMPARISONS, COUNT(COMPARISONS));
}

static void conversions_round_and_saturate(void **state)
{
    (void)state;
    check(CONVERSIONS, COUNT(CONVERSIONS));
}

static void floats_round_in_each_direction(void **state)
{
    (void)state;
    check(FLOATS, COUNT(FLOATS));
}

static void what_is_not_understood_is_refused_at_load(void **state)
{
    (void)state;
    static const struct {
        const char *ptx, *cause;
    } REFUSED[] = {
        {"frobnicate.b32 %w, 1", "PTX line 8: unknown instruction 'frobnicate.b32'"},
        {"add.odd.s32 %w, 1, 2", "unknown instruction 'add.odd.s32'"},
        {"cvt.rn.f16.f32 %h, %w", "unknown instruction 'cvt.rn.f16.f32'"},
        {"div.f32 %w, %w, %w", "unknown instruction 'div.f32'"},
        {"add.s32 %w, 1", "takes 3 operands"},
        {"add.s32 %d, 1, 2", "'%d' has the wrong type"},
        {"mov.u32 %w, %clock", "unknown name '%clock'"},
        {"bra nowhere", "needs a label that exists"},
        {"ld.param.u32 %w, [out + 8]", "outside 'out'"},
    };
    for (int i = 0; i < COUNT(REFUSED); i++) {
        CUmodule module;
        const char *ptx = kernel_of_examples(&(struct example){REFUSED[i].ptx, 0}, 1);
        capture_errors();
        CUresult result = cuModuleLoadData(&module, ptx);
        assert_contains(captured_errors(), REFUSED[i].cause);
        assert_int_equal(result, CUDA_ERROR_INVALID_PTX);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(integer_instructions_follow_the_manual),
        ON_GPU(comparisons_follow_the_manual),
        ON_GPU(conversions_round_and_saturate),
        ON_GPU(floats_round_in_each_direction),
        ON_GPU(what_is_not_understood_is_refused_at_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
