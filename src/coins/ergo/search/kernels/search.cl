/* The search, put together from the real hash and the real table. */
#include "coins/ergo/search/kernels/blake2b.h"
#include "coins/ergo/search/kernels/table.h"

#include "coins/ergo/search/kernels/search.h"
