#include "sparse/product.h"

#include <stdlib.h>
#include <string.h>

#include "os/host.h"

enum {
    ALIGNMENT = 16 /* of every matrix, in bytes */
};

struct adit_tensor_cores {
    adit_lt_object handle;
    const adit_cuda_driver *cu;
    const adit_lt *lt;
    void *stream;
};

/* Card memory that grows to the largest size asked of it. */
typedef struct area {
    uint64_t address;
    size_t size;
} area;

/* The library's objects, in the order in which they are made. */
typedef enum object {
    MATRIX_A,
    MATRIX_B,
    MATRIX_D,
    DESCRIPTION,
    SELECTION,
    PLAN,
    OBJECTS,
} object;

struct adit_product {
    adit_lt_object objects[OBJECTS];
    adit_tensor_cores *cores;
    area compressed, workspace, verdict;
    unsigned made; /* how many of the objects */
    bool has_matrix;
};

bool adit_tensor_cores_expect(uint32_t capability, adit_error *err)
{
    return capability >= 80 ||
           adit_fail(err, ADIT_E_UNAVAILABLE,
                     "sparse tensor cores came with compute capability 8.0 (RTX 30, A100), and "
                     "this card has %u.%u",
                     capability / 10, capability % 10);
}

int adit_cuda_major(const adit_cuda_driver *cu)
{
    int version = 0;
    return cu->version(&version) == 0 ? version / 1000 : 0;
}

int adit_cuda_type(adit_format format)
{
    static const int types[] = {LT_FP16, LT_BF16, LT_INT8, LT_INT32};
    return types[format];
}

void *adit_cuda_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): their convention */
}

/* adit_alloc() for a struct that holds the library's objects. */
static void *alloc_aligned(size_t size, adit_error *err)
{
    _Static_assert(_Alignof(adit_lt_object) <= 64, "the host aligns them");
    void *memory = adit_host_allocate(size);
    if (!memory) {
        adit_error_set(err, ADIT_E_MEMORY, "the host is out of memory");
        return NULL;
    }
    return memset(memory, 0, size);
}

adit_tensor_cores *adit_tensor_cores_open(const adit_cuda_driver *cu, const adit_lt *lt,
                                          void *stream, adit_error *err)
{
    adit_tensor_cores *cores = alloc_aligned(sizeof *cores, err);
    if (!cores || !adit_lt_check(lt->init(&cores->handle), "starting the library", err)) {
        adit_host_release(cores);
        return NULL;
    }
    cores->cu = cu;
    cores->lt = lt;
    cores->stream = stream;
    return cores;
}

void adit_tensor_cores_close(adit_tensor_cores *cores)
{
    if (cores)
        cores->lt->destroy(&cores->handle);
    adit_host_release(cores);
}

static bool finish(const adit_tensor_cores *cores, const char *doing, adit_error *err)
{
    return adit_cuda_check(cores->cu, cores->cu->stream_wait(cores->stream), doing, err);
}

static void area_release(const adit_cuda_driver *cu, area *a)
{
    if (a->address)
        cu->free(a->address);
    *a = (area){0};
}

static bool area_reserve(const adit_cuda_driver *cu, area *a, size_t size, adit_error *err)
{
    if (size <= a->size)
        return true;
    area_release(cu, a);
    uint64_t address;
    if (!adit_cuda_check(cu, cu->alloc(&address, size), "allocating for a sparse product", err))
        return false;
    *a = (area){address, size};
    return true;
}

/* One layout suits every type: all row-major, with B transposed so that k runs along its rows. */
static int make_object(adit_product *product, object which, adit_sparse_shape shape)
{
    const adit_lt *lt = product->cores->lt;
    adit_lt_object *handle = &product->cores->handle, *at = product->objects;
    const int in = adit_cuda_type(adit_input_format(shape.type));
    const int out = adit_cuda_type(adit_output_format(shape.type));
    switch (which) {
    case MATRIX_A:
        return lt->structured(handle, &at[which], shape.m, shape.k, shape.k, ALIGNMENT, in,
                              LT_ROW_MAJOR, LT_HALF_SPARSE);
    case MATRIX_B:
        return lt->dense(handle, &at[which], shape.n, shape.k, shape.k, ALIGNMENT, in,
                         LT_ROW_MAJOR);
    case MATRIX_D:
        return lt->dense(handle, &at[which], shape.m, shape.n, shape.n, ALIGNMENT, out,
                         LT_ROW_MAJOR);
    case DESCRIPTION:
        return lt->describe(handle, &at[which], LT_AS_STORED, LT_TRANSPOSED, &at[MATRIX_A],
                            &at[MATRIX_B], &at[MATRIX_D], &at[MATRIX_D],
                            out == LT_INT32 ? LT_COMPUTE_INT32 : LT_COMPUTE_FP32);
    case SELECTION:
        return lt->select(handle, &at[which], &at[DESCRIPTION], LT_DEFAULT_ALGORITHM);
    default:
        return lt->plan(handle, &at[which], &at[DESCRIPTION], &at[SELECTION]);
    }
}

/* The size belongs to the kernel that is selected, so tuning may change it. */
static bool reserve_workspace(adit_product *product, adit_error *err)
{
    adit_tensor_cores *cores = product->cores;
    size_t size = 0;
    return adit_lt_check(cores->lt->workspace(&cores->handle, &product->objects[PLAN], &size),
                         "sizing the workspace", err) &&
           area_reserve(cores->cu, &product->workspace, size, err);
}

adit_product *adit_product_create(adit_tensor_cores *cores, adit_sparse_shape shape,
                                  adit_error *err)
{
    adit_product *product = alloc_aligned(sizeof *product, err);
    if (!product)
        return NULL;
    product->cores = cores;
    while (product->made < OBJECTS &&
           adit_lt_check(make_object(product, product->made, shape), "planning the product", err))
        product->made++;
    if (product->made == OBJECTS && reserve_workspace(product, err) &&
        area_reserve(cores->cu, &product->verdict, sizeof(int32_t), err))
        return product;
    adit_product_release(product);
    return NULL;
}

void adit_product_release(adit_product *product)
{
    if (!product)
        return;
    const adit_tensor_cores *cores = product->cores;
    cores->cu->stream_wait(cores->stream);
    for (unsigned which = product->made; which-- > 0;) {
        if (which == PLAN)
            cores->lt->plan_destroy(&product->objects[which]);
        else if (which == SELECTION && cores->lt->selection_destroy)
            cores->lt->selection_destroy(&product->objects[which]);
        else if (which <= MATRIX_D)
            cores->lt->matrix_destroy(&product->objects[which]);
    }
    area_release(cores->cu, &product->compressed);
    area_release(cores->cu, &product->workspace);
    area_release(cores->cu, &product->verdict);
    adit_host_release(product);
}

bool adit_product_prune(adit_product *product, uint64_t a, adit_sparse_pruning pruning,
                        adit_error *err)
{
    adit_tensor_cores *cores = product->cores;
    const int status = cores->lt->prune(
        &cores->handle, &product->objects[DESCRIPTION], adit_cuda_pointer(a), adit_cuda_pointer(a),
        pruning == ADIT_SPARSE_TILE ? LT_PRUNE_TILE : LT_PRUNE_STRIP, cores->stream);
    return adit_lt_check(status, "pruning", err) && finish(cores, "pruning", err);
}

/* Compression takes any matrix without complaint, so this comes first. The library's check only
 * ever raises the verdict, so unless that is cleared, one refusal stands for all later matrices. */
static bool expect_sparse(adit_product *product, uint64_t a, adit_error *err)
{
    static const char doing[] = "checking the pattern";
    adit_tensor_cores *cores = product->cores;
    const uint64_t verdict = product->verdict.address;
    if (!adit_cuda_check(cores->cu, cores->cu->fill(verdict, 0, sizeof(int32_t), cores->stream),
                         doing, err))
        return false;
    const int status =
        cores->lt->prune_check(&cores->handle, &product->objects[DESCRIPTION], adit_cuda_pointer(a),
                               adit_cuda_pointer(verdict), cores->stream);
    int32_t ill_formed = 1;
    if (!adit_lt_check(status, doing, err) ||
        !adit_cuda_check(cores->cu,
                         cores->cu->read(&ill_formed, verdict, sizeof ill_formed, cores->stream),
                         doing, err) ||
        !finish(cores, doing, err))
        return false;
    return !ill_formed ||
           adit_fail(err, ADIT_E_WRONG,
                     "A has more than two non-zeros in an aligned run of four; prune it first");
}

bool adit_product_compress(adit_product *product, uint64_t a, adit_error *err)
{
    static const char doing[] = "compressing";
    adit_tensor_cores *cores = product->cores;
    adit_lt_object *plan = &product->objects[PLAN];
    if (!expect_sparse(product, a, err))
        return false;

    size_t size = 0, scratch_size = 0;
    area scratch = {0};
    product->has_matrix =
        adit_lt_check(cores->lt->compressed_size(&cores->handle, plan, &size, &scratch_size), doing,
                      err) &&
        area_reserve(cores->cu, &product->compressed, size, err) &&
        area_reserve(cores->cu, &scratch, scratch_size, err) &&
        adit_lt_check(cores->lt->compress(&cores->handle, plan, adit_cuda_pointer(a),
                                          adit_cuda_pointer(product->compressed.address),
                                          adit_cuda_pointer(scratch.address), cores->stream),
                      doing, err) &&
        finish(cores, doing, err);
    area_release(cores->cu, &scratch);
    return product->has_matrix;
}

static bool run(adit_product *product, int (*function)(ADIT_LT_PRODUCT), uint64_t d, uint64_t b,
                adit_error *err)
{
    static const float one = 1, zero = 0;
    if (!product->has_matrix)
        return adit_fail(err, ADIT_E_INPUT, "the plan has no A yet; compress one first");
    adit_tensor_cores *cores = product->cores;
    const int status = function(&cores->handle, &product->objects[PLAN], &one,
                                adit_cuda_pointer(product->compressed.address),
                                adit_cuda_pointer(b), &zero, adit_cuda_pointer(d),
                                adit_cuda_pointer(d), adit_cuda_pointer(product->workspace.address),
                                cores->stream ? &cores->stream : NULL, cores->stream ? 1 : 0);
    return adit_lt_check(status, "multiplying", err);
}

bool adit_product_tune(adit_product *product, uint64_t d, uint64_t b, adit_error *err)
{
    return run(product, product->cores->lt->search, d, b, err) &&
           finish(product->cores, "tuning", err) && reserve_workspace(product, err);
}

bool adit_product_multiply(adit_product *product, uint64_t d, uint64_t b, adit_error *err)
{
    return run(product, product->cores->lt->multiply, d, b, err);
}
