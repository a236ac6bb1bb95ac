/* The one list of back ends. A card that several reach is taken through the first; the host's
 * processor comes last. */
#include "device/backend.h"
#include "device/discovery.h"

/* clang-format off */
#define BACKENDS(X) \
    X(adit_cuda_backend) \
    X(adit_metal_backend) \
    X(adit_opencl_backend) \
    X(adit_cpu_backend)
/* clang-format on */

#define DECLARE(backend) extern const adit_backend backend;
#define ADDRESS(backend) &(backend),

BACKENDS(DECLARE)
static const adit_backend *const backends[] = {BACKENDS(ADDRESS)};

_Static_assert(ADIT_COUNT(backends) <= ADIT_MAX_APIS, "a rig has room for every back end");

const adit_backend *adit_backend_at(size_t index)
{
    return index < ADIT_COUNT(backends) ? backends[index] : NULL;
}

const char *adit_api_at(size_t index)
{
    return index < ADIT_COUNT(backends) ? backends[index]->name : NULL;
}
