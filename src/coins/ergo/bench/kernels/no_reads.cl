/* The search with its reads taken out. Its hashes are not real. */
#include "coins/ergo/bench/kernels/no_reads.h"
#include "coins/ergo/search/kernels/blake2b.h"

#include "coins/ergo/search/kernels/search.h"
