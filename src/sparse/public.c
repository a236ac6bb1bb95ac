/* The context belongs to the calling program, so this speaks to the driver itself: opening an
 * adit_device would tune that context for mining. */
#include "adit/sparse.h"

#include <stdio.h>
#include <stdlib.h>

#include "device/cuda/discovery.h"
#include "sparse/product.h"

struct adit_sparse {
    adit_cuda_driver cu;
    adit_lt lt;
    int card, device;
    void *context;
    adit_tensor_cores *cores;
};

struct adit_sparse_plan {
    adit_sparse *sparse;
    adit_product *product;
    adit_sparse_bytes bytes;
};

/* A caller's matrix as the card sees it. */
typedef struct operand {
    uint64_t address;
    size_t copied; /* the size of the copy at `address`; 0 if the matrix itself is there */
} operand;

/* `absent` is what ADIT_E_UNAVAILABLE means at this point. */
static adit_sparse_status failure_as(adit_sparse_status absent, adit_sparse_error *error,
                                     const adit_error *err)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", err->message);
    switch (err->code) {
    case ADIT_E_INPUT:
        return ADIT_SPARSE_INVALID;
    case ADIT_E_UNAVAILABLE:
        return absent;
    case ADIT_E_MEMORY:
        return ADIT_SPARSE_NO_MEMORY;
    case ADIT_E_WRONG:
        return ADIT_SPARSE_NOT_SPARSE;
    default:
        return ADIT_SPARSE_FAILED;
    }
}

static adit_sparse_status outcome(bool ok, adit_sparse_error *error, const adit_error *err)
{
    return ok ? ADIT_SPARSE_OK : failure_as(ADIT_SPARSE_UNSUPPORTED, error, err);
}

static adit_sparse_status invalid(adit_sparse_error *error, const char *message)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", message);
    return ADIT_SPARSE_INVALID;
}

/* Makes the card's context current, and returns the one to put back. */
static void *enter(const adit_sparse *sparse)
{
    void *previous = NULL;
    sparse->cu.context_current(&previous);
    sparse->cu.context_enter(sparse->context); /* a failure shows in the call that follows */
    return previous;
}

static void leave(const adit_sparse *sparse, void *previous)
{
    sparse->cu.context_enter(previous);
}

static bool find_card(adit_sparse *sparse, unsigned card, adit_error *err)
{
    const adit_cuda_driver *cu = &sparse->cu;
    int count = 0;
    if (!adit_cuda_driver_load(&sparse->cu, err) ||
        !adit_cuda_check(cu, cu->device_count(&count), "counting cards", err))
        return false;
    if (card >= (unsigned)count)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "there is no card %u: CUDA sees %d, from 0", card,
                         count);
    sparse->card = (int)card;
    return adit_cuda_check(cu, cu->device(&sparse->device, sparse->card), "finding the card", err);
}

static adit_sparse_status start(adit_sparse *sparse, unsigned card, const char *library,
                                adit_sparse_error *error)
{
    const adit_cuda_driver *cu = &sparse->cu;
    adit_error err;
    if (!find_card(sparse, card, &err))
        return failure_as(ADIT_SPARSE_NO_DEVICE, error, &err);
    if (!adit_tensor_cores_expect(
            10 * adit_cuda_attribute(cu, sparse->device, CU_DEVICE_CAPABILITY_MAJOR) +
                adit_cuda_attribute(cu, sparse->device, CU_DEVICE_CAPABILITY_MINOR),
            &err))
        return failure_as(ADIT_SPARSE_UNSUPPORTED, error, &err);
    if (!adit_lt_load(&sparse->lt, library, adit_cuda_major(cu), &err))
        return failure_as(ADIT_SPARSE_NO_LIBRARY, error, &err);

    void *context;
    if (!adit_cuda_check(cu, cu->context_retain(&context, sparse->device), "opening the card",
                         &err))
        return failure_as(ADIT_SPARSE_NO_DEVICE, error, &err);
    sparse->context = context;
    void *previous = enter(sparse);
    sparse->cores = adit_tensor_cores_open(cu, &sparse->lt, NULL, &err);
    leave(sparse, previous);
    return outcome(sparse->cores, error, &err);
}

adit_sparse_status adit_sparse_open(adit_sparse **sparse, unsigned card, const char *library,
                                    adit_sparse_error *error)
{
    if (!sparse)
        return invalid(error, "the place for the handle is NULL");
    adit_error err;
    *sparse = adit_alloc(sizeof **sparse, &err);
    if (!*sparse)
        return outcome(false, error, &err);
    const adit_sparse_status status = start(*sparse, card, library, error);
    if (status != ADIT_SPARSE_OK) {
        adit_sparse_close(*sparse);
        *sparse = NULL;
    }
    return status;
}

const char *adit_sparse_library(const adit_sparse *sparse)
{
    return sparse->lt.description;
}

void adit_sparse_close(adit_sparse *sparse)
{
    if (sparse && sparse->context) {
        void *previous = enter(sparse);
        adit_tensor_cores_close(sparse->cores);
        leave(sparse, previous);
        sparse->cu.context_release(sparse->device);
    }
    free(sparse);
}

adit_sparse_status adit_sparse_plan_open(adit_sparse_plan **plan, adit_sparse *sparse,
                                         adit_sparse_shape shape, adit_sparse_error *error)
{
    if (plan)
        *plan = NULL;
    if (!plan || !sparse)
        return invalid(error, "the handle or the place for the plan is NULL");
    adit_error err;
    adit_sparse_plan *made = adit_shape_check(shape, &err) ? adit_alloc(sizeof *made, &err) : NULL;
    if (!made)
        return outcome(false, error, &err);

    void *previous = enter(sparse);
    *made = (adit_sparse_plan){sparse, adit_product_create(sparse->cores, shape, &err),
                               adit_shape_bytes(shape)};
    leave(sparse, previous);
    if (made->product)
        *plan = made;
    else
        free(made);
    return outcome(*plan, error, &err);
}

void adit_sparse_plan_close(adit_sparse_plan *plan)
{
    if (!plan)
        return;
    void *previous = enter(plan->sparse);
    adit_product_release(plan->product);
    leave(plan->sparse, previous);
    free(plan);
}

/* Finds the matrix on the card, or makes room for a copy there. */
static bool place(const adit_sparse *sparse, operand *op, const void *matrix, size_t size,
                  adit_error *err)
{
    const adit_cuda_driver *cu = &sparse->cu;
    unsigned type = 0;
    int card = 0, attributes[] = {CU_POINTER_MEMORY_TYPE, CU_POINTER_DEVICE};
    void *values[] = {&type, &card};
    op->address = (uintptr_t)matrix;
    if (!adit_cuda_check(cu, cu->pointer_attributes(2, attributes, values, op->address),
                         "locating a matrix", err))
        return false;
    if (type == CU_MEMORY_DEVICE)
        return (card == sparse->card && op->address % 16 == 0) ||
               adit_fail(err, ADIT_E_INPUT,
                         "a matrix in card memory must be on card %d and aligned to 16 bytes",
                         sparse->card);
    if (!adit_cuda_check(cu, cu->alloc(&op->address, size), "allocating a matrix", err))
        return false;
    op->copied = size;
    return true;
}

static bool bring_in(const adit_sparse *sparse, operand *op, const void *matrix, size_t size,
                     adit_error *err)
{
    const adit_cuda_driver *cu = &sparse->cu;
    return place(sparse, op, matrix, size, err) &&
           (!op->copied ||
            adit_cuda_check(cu, cu->write(op->address, matrix, size, NULL), "copying in", err));
}

static bool bring_out(const adit_sparse *sparse, void *matrix, const operand *op, adit_error *err)
{
    const adit_cuda_driver *cu = &sparse->cu;
    return (!op->copied || adit_cuda_check(cu, cu->read(matrix, op->address, op->copied, NULL),
                                           "copying out", err)) &&
           adit_cuda_check(cu, cu->stream_wait(NULL), "waiting for the card", err);
}

static void drop(const adit_sparse *sparse, const operand *op)
{
    if (op->copied)
        sparse->cu.free(op->address);
}

adit_sparse_status adit_sparse_prune(void *a, adit_sparse_plan *plan, adit_sparse_pruning pruning,
                                     adit_sparse_error *error)
{
    if (!a || !plan)
        return invalid(error, "the matrix or the plan is NULL");
    if (pruning != ADIT_SPARSE_TILE && pruning != ADIT_SPARSE_STRIP)
        return invalid(error, "the pruning must be ADIT_SPARSE_TILE or ADIT_SPARSE_STRIP");
    adit_error err;
    operand op = {0};
    void *previous = enter(plan->sparse);
    const bool ok = bring_in(plan->sparse, &op, a, plan->bytes.a, &err) &&
                    adit_product_prune(plan->product, op.address, pruning, &err) &&
                    bring_out(plan->sparse, a, &op, &err);
    drop(plan->sparse, &op);
    leave(plan->sparse, previous);
    return outcome(ok, error, &err);
}

adit_sparse_status adit_sparse_compress(adit_sparse_plan *plan, const void *a,
                                        adit_sparse_error *error)
{
    if (!a || !plan)
        return invalid(error, "the matrix or the plan is NULL");
    adit_error err;
    operand op = {0};
    void *previous = enter(plan->sparse);
    const bool ok = bring_in(plan->sparse, &op, a, plan->bytes.a, &err) &&
                    adit_product_compress(plan->product, op.address, &err);
    drop(plan->sparse, &op);
    leave(plan->sparse, previous);
    return outcome(ok, error, &err);
}

adit_sparse_status adit_sparse_multiply(void *d, adit_sparse_plan *plan, const void *b,
                                        adit_sparse_error *error)
{
    if (!d || !plan || !b)
        return invalid(error, "a matrix or the plan is NULL");
    adit_error err;
    operand in = {0}, out = {0};
    void *previous = enter(plan->sparse);
    const bool ok = bring_in(plan->sparse, &in, b, plan->bytes.b, &err) &&
                    place(plan->sparse, &out, d, plan->bytes.d, &err) &&
                    adit_product_multiply(plan->product, out.address, in.address, &err) &&
                    bring_out(plan->sparse, d, &out, &err);
    drop(plan->sparse, &in);
    drop(plan->sparse, &out);
    leave(plan->sparse, previous);
    return outcome(ok, error, &err);
}

adit_sparse_status adit_sparse_reference(void *d, adit_sparse_shape shape, const void *a,
                                         const void *b, adit_sparse_error *error)
{
    if (!d || !a || !b)
        return invalid(error, "a matrix is NULL");
    adit_error err;
    return outcome(adit_shape_check(shape, &err) && adit_host_product(d, shape, a, b, &err), error,
                   &err);
}
