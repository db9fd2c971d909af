#include "runtime/memo.h"

#include <stdatomic.h>
#include <stdlib.h>

struct yoke_block whole_block(const long *counts, int dimensions)
{
    struct yoke_block block = {0};
    for (int d = 0; d < dimensions; d++)
        block.end[d] = counts[d];
    return block;
}

static bool matches(const long *key, const struct yoke_call *call)
{
    const struct yoke_loop *loop = call->loop;
    long difference = 0;
    for (int d = 0; d < loop->dimensions; d++)
        difference |= *key++ ^ call->counts[d];
    for (int i = 0; i < loop->shape.input_count; i++)
        difference |= *key++ ^ call->arguments[loop->shape.inputs[i]].integer;
    return !difference;
}

static void prove(struct memo *memo, long *key, const struct yoke_call *call)
{
    const struct yoke_loop *loop = call->loop;
    struct yoke_block block = whole_block(call->counts, loop->dimensions);
    struct nest nest;
    unsigned proof = loop->flags & YOKE_LOOP_ORDERED ? PROOF_IN_ORDER : YOKE_SCOPE_LANES;
    memo->verdict = !nest_evaluate(&nest, &loop->shape, call->arguments, &block, NULL)
                        ? VERDICT_WRAPS
                    : !nest_is_independent(&nest, proof, &memo->clash) ? VERDICT_OVERLAPS
                                                                       : VERDICT_SAFE;
    static atomic_ulong proofs;
    memo->serial = ++proofs;
    memo->work = nest.work;
    nest_free(&nest);
    for (int d = 0; d < loop->dimensions; d++) {
        memo->work /= (double)call->counts[d];
        *key++ = call->counts[d];
    }
    for (int i = 0; i < loop->shape.input_count; i++)
        *key++ = call->arguments[loop->shape.inputs[i]].integer;
}

const struct memo *memo_for(struct memos *memos, const struct yoke_call *call)
{
    size_t length = (size_t)call->loop->dimensions + (size_t)call->loop->shape.input_count;
    if (!memos->keys && !(memos->keys = calloc(MEMO_COUNT * length, sizeof *memos->keys)))
        return NULL;
    for (int age = 0; age < MEMO_COUNT; age++) {
        int i = (memos->latest + MEMO_COUNT - age) % MEMO_COUNT;
        if (matches(memos->keys + i * length, call))
            return &memos->memos[i];
    }
    int i = memos->latest = (memos->latest + 1) % MEMO_COUNT;
    prove(&memos->memos[i], memos->keys + i * length, call);
    return &memos->memos[i];
}
