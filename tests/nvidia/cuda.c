/* A CUDA driver with one card, whose memory is the host's and which runs no kernels. */
#include "stand_in.h"

#include "cuda_status.h"
#include "os/clock.h"
#include "sparse/product.h"

#define PROTOTYPE(member, symbol, ...) int symbol(__VA_ARGS__);
ADIT_CUDA_FUNCTIONS(PROTOTYPE)

enum {
    MAX_ALLOCATIONS = 64,
};

static struct {
    uint64_t address;
    size_t size;
} allocations[MAX_ALLOCATIONS];
static char primary;
static _Thread_local void *current;

/* For tests: allocations and holds on the context that have not been given back, and the bytes
 * that have been copied. */
int stand_in_live;
size_t stand_in_copied;

int cuInit(unsigned flags)
{
    return flags ? CU_INVALID_VALUE : has_fault("no-card") ? CU_NO_DEVICE : 0;
}

int cuDriverGetVersion(int *version)
{
    *version = has_fault("old-driver") ? 10020 : 13000;
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return ordinal == 0 ? 0 : CU_INVALID_VALUE;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = attribute != CU_DEVICE_CAPABILITY_MAJOR ? 0 : has_fault("old-card") ? 7 : 9;
    return device == 0 ? 0 : CU_INVALID_VALUE;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &primary + device;
    stand_in_live++;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    stand_in_live--;
    return device;
}

int cuCtxSetCurrent(void *context)
{
    current = context;
    return 0;
}

int cuCtxGetCurrent(void **context)
{
    *context = current;
    return 0;
}

static int in_context(void)
{
    static bool faulted; /* it outlasts the context, as the real driver's illegal address does */
    faulted |= has_fault("illegal-address");
    if (faulted)
        return CU_ILLEGAL_ADDRESS;
    return current == &primary ? 0 : CU_INVALID_CONTEXT;
}

int cuMemAlloc_v2(uint64_t *address, size_t size)
{
    if (size == 0 || in_context() != 0)
        return size == 0 ? CU_INVALID_VALUE : in_context();
    for (size_t i = 0; i < MAX_ALLOCATIONS && !has_fault("full"); i++)
        if (allocations[i].address == 0) {
            *address = allocations[i].address = (uintptr_t)malloc(size);
            allocations[i].size = size;
            stand_in_live++;
            return 0;
        }
    return CU_OUT_OF_MEMORY;
}

int cuMemFree_v2(uint64_t address)
{
    for (size_t i = 0; i < MAX_ALLOCATIONS && in_context() == 0; i++)
        if (allocations[i].address == address) {
            free(adit_cuda_pointer(address));
            allocations[i].address = allocations[i].size = 0;
            stand_in_live--;
            return 0;
        }
    return CU_INVALID_VALUE;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the driver's signature */
int cuPointerGetAttributes(unsigned count, int *attributes, void **values, uint64_t address)
{
    bool on_card = false;
    for (size_t i = 0; i < MAX_ALLOCATIONS; i++)
        on_card |= address - allocations[i].address < allocations[i].size;
    for (unsigned i = 0; i < count; i++)
        *(int *)values[i] = attributes[i] == CU_POINTER_MEMORY_TYPE ? on_card * CU_MEMORY_DEVICE
                                                                    : has_fault("other-card");
    return 0;
}

int cuStreamSynchronize(void *stream)
{
    (void)stream;
    return in_context();
}

int cuMemsetD8Async(uint64_t address, unsigned char byte, size_t size, void *stream)
{
    memset(adit_cuda_pointer(address), byte, size);
    return cuStreamSynchronize(stream);
}

int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t size, void *stream)
{
    memcpy(adit_cuda_pointer(to), from, size);
    stand_in_copied += size;
    return cuStreamSynchronize(stream);
}

int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t size, void *stream)
{
    memcpy(to, adit_cuda_pointer(from), size);
    stand_in_copied += size;
    return cuStreamSynchronize(stream);
}

int cuStreamCreateWithPriority(void **stream, unsigned flags, int priority)
{
    (void)flags, (void)priority;
    *stream = malloc(1);
    return 0;
}

int cuStreamDestroy_v2(void *stream)
{
    free(stream);
    return 0;
}

int cuEventCreate(void **event, unsigned flags)
{
    (void)flags;
    *event = malloc(sizeof(double));
    return 0;
}

int cuEventDestroy_v2(void *event)
{
    free(event);
    return 0;
}

int cuEventRecord(void *event, void *stream)
{
    *(double *)event = adit_now();
    return cuStreamSynchronize(stream);
}

int cuEventQuery(void *event)
{
    return !event ? CU_INVALID_VALUE : in_context() == CU_ILLEGAL_ADDRESS ? CU_ILLEGAL_ADDRESS : 0;
}

int cuEventElapsedTime(float *milliseconds, void *from, void *to)
{
    *milliseconds = (float)(1e3 * (*(double *)to - *(double *)from));
    return 0;
}
