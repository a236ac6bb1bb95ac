/* The search with its hashing taken out. Its hashes are not real. */
#include "coins/ergo/bench/kernels/no_hashing.h"
#include "coins/ergo/search/kernels/table.h"

#include "coins/ergo/search/kernels/search.h"
