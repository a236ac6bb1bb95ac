#include "coins/neptune/search/cpu.h"

#ifdef __aarch64__
#include "device/cpu/vector_neon.h"

#include "coins/neptune/search/cpu_search.h"

VECTOR_TARGET void adit_neptune_search_neon(void *const *args, uint64_t first, uint64_t count)
{
    search(args, first, count);
}
#endif
