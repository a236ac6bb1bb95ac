/* The search with the rounds in a loop. Two kernels on one multiprocessor share its instruction
 * cache, and one unrolled compression fills that. */
#define COMPACT
#include "coins/ergo/search/kernels/blake2b.h"
#ifdef TEXTURED
#include "coins/ergo/search/kernels/textured.h"
#else
#include "coins/ergo/search/kernels/table.h"
#endif

#include "coins/ergo/search/kernels/looped.h"
#include "coins/ergo/search/kernels/search.h"

OUTLINED digest hash_short(short_message message, u32 bytes)
{
    SHARED group_messages messages;
    put_message(&messages, message);
    u64 h[8], v[16];
    blake2b_start(h);
    blake2b_enter(v, h, bytes, true);
    run_rounds(v, &messages, 0, 12);
    blake2b_leave(h, v);
    return {{h[0], h[1], h[2], h[3]}};
}
