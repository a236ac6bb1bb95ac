/* The search over two copies of the table. */
#include "coins/ergo/bench/kernels/two_copies.h"
#include "coins/ergo/search/kernels/blake2b.h"

#include "coins/ergo/search/kernels/search.h"
