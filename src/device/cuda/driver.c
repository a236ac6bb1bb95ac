#include "device/cuda/driver.h"

#include "os/dynlib.h"
#include "os/host.h"

_Static_assert(sizeof(adit_cuda_resource) == 144, "the size of CUDA_RESOURCE_DESC");
_Static_assert(sizeof(adit_cuda_sampling) == 104, "the size of CUDA_TEXTURE_DESC");

static const char *reason(const adit_cuda_driver *cu, int status)
{
    const char *text = NULL;
    return cu->error_text(status, &text) == 0 && text ? text : "unknown error";
}

bool adit_cuda_driver_load(adit_cuda_driver *cu, adit_error *err)
{
#define SYMBOL(member, symbol, ...) {#symbol, offsetof(adit_cuda_driver, member), false},
    static const adit_symbol symbols[] = {ADIT_CUDA_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    if (!adit_dynlib_load(cu, adit_host.cuda, symbols, ADIT_COUNT(symbols), err))
        return adit_fail(err, ADIT_E_UNAVAILABLE, "no usable NVIDIA driver is installed (%s)",
                         err->message);
    const int status = cu->init(0);
    if (status == CU_NO_DEVICE)
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "the NVIDIA driver sees no card; check nvidia-smi and "
                         "CUDA_VISIBLE_DEVICES");
    if (status != 0)
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "the NVIDIA driver does not start: %s (CUDA error %d); check nvidia-smi, "
                         "and restart the machine if the driver was just updated",
                         reason(cu, status), status);
    return true;
}

bool adit_cuda_check(const adit_cuda_driver *cu, int status, const char *doing, adit_error *err)
{
    switch (status) {
    case 0:
        return true;
    case CU_OUT_OF_MEMORY:
        return adit_fail(err, ADIT_E_MEMORY, "%s: out of memory; close other programs on this card",
                         doing);
    case CU_DEVICE_UNAVAILABLE:
        return adit_fail(err, ADIT_E_DEVICE,
                         "%s: %s (CUDA error %d); close other programs on this card, or check its "
                         "compute mode in nvidia-smi",
                         doing, reason(cu, status), status);
    case CU_NO_BINARY_FOR_GPU:
    case CU_NO_JIT_COMPILER:
    case CU_UNSUPPORTED_PTX_VERSION:
        return adit_fail(
            err, ADIT_E_UNAVAILABLE,
            "%s: %s (CUDA error %d); this adit has no code that the driver can load for the card. "
            "Rebuild on this machine with `make CMAKE_FLAGS=-DADIT_CUDA_ARCHS=native`, update the "
            "driver, or use -d opencl",
            doing, reason(cu, status), status);
    default:
        return adit_fail(err, ADIT_E_DEVICE,
                         "%s: %s (CUDA error %d); if this recurs, lower any overclock and run "
                         "`adit check`",
                         doing, reason(cu, status), status);
    }
}
