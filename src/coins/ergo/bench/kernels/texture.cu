/* The search with its reads through textures. */
#include "coins/ergo/search/kernels/blake2b.h"
#include "coins/ergo/search/kernels/textured.h"

#include "coins/ergo/search/kernels/search.h"
