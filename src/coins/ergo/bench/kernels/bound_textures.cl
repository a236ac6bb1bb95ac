/* The search with its reads through textures that are a kernel's arguments. */
#include "coins/ergo/bench/kernels/bound_textures.h"
#include "coins/ergo/search/kernels/blake2b.h"

#include "coins/ergo/search/kernels/search.h"
