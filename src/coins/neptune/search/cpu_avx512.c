#include "coins/neptune/search/cpu.h"

#ifdef __x86_64__
#include "device/cpu/vector_avx512.h"

#include "coins/neptune/search/cpu_search.h"

VECTOR_TARGET void adit_neptune_search_avx512(void *const *args, uint64_t first, uint64_t count)
{
    search(args, first, count);
}
#endif
