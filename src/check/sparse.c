/* The tensor cores, through the public library, on integers so small that every sum is exact. */
#include "adit/sparse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/probe.h"
#include "os/random.h"
#include "sparse/reference.h"

enum {
    DEPTH = 128, /* k */
    TILE = 128,  /* about the side of the part of D that one multiprocessor takes at a time */
};

/* The largest magnitudes in A and B. With DEPTH / 2 terms a sum stays within 2^11, 2^8 and 2^24,
 * up to which fp16, bf16 and a float hold every integer. */
static const struct {
    unsigned a, b;
} largest[] = {
    [ADIT_SPARSE_FP16] = {8, 4},
    [ADIT_SPARSE_BF16] = {4, 1},
    [ADIT_SPARSE_INT8] = {127, 127},
};

typedef struct product_test {
    adit_sparse_plan *plan;
    adit_sparse_shape shape;
    void *a, *pruned, *b, *d, *expected;
} product_test;

static bool succeeded(adit_sparse_status status, const adit_sparse_error *why, adit_error *err)
{
    switch (status) {
    case ADIT_SPARSE_OK:
        return true;
    case ADIT_SPARSE_NO_LIBRARY:
    case ADIT_SPARSE_UNSUPPORTED:
        return adit_fail(err, ADIT_E_UNAVAILABLE, "%s", why->message);
    case ADIT_SPARSE_NOT_SPARSE:
        return adit_fail(err, ADIT_E_WRONG, "the card takes a 2:4 matrix for a dense one");
    default:
        return adit_fail(err, ADIT_E_DEVICE, "%s", why->message);
    }
}

/* None is zero, so every zero after pruning is the pruning's. */
static void draw(void *matrix, adit_sparse_shape shape, unsigned magnitude, uint64_t key)
{
    for (size_t i = 0; i < (size_t)shape.m * shape.k; i++) {
        const uint64_t bits = adit_mix(key + i);
        const double value = (double)(bits / 2 % magnitude + 1);
        adit_element_set(adit_input_format(shape.type), matrix, i, bits % 2 ? value : -value);
    }
}

static bool compare(const product_test *t, adit_error *err)
{
    const adit_format format = adit_output_format(t->shape.type);
    size_t wrong = 0, first = 0;
    for (size_t i = (size_t)t->shape.m * t->shape.n; i-- > 0;)
        if (adit_element_get(format, t->d, i) != adit_element_get(format, t->expected, i)) {
            wrong++;
            first = i;
        }
    return wrong == 0 ||
           adit_fail(err, ADIT_E_WRONG,
                     "wrong elements in the product: %zu; the first, at row %zu, column %zu, is "
                     "%.9g and should be %.9g",
                     wrong, first / t->shape.n, first % t->shape.n,
                     adit_element_get(format, t->d, first),
                     adit_element_get(format, t->expected, first));
}

static bool run_pruning(const product_test *t, adit_sparse_pruning pruning, adit_error *err)
{
    adit_sparse_error why;
    memcpy(t->pruned, t->a, adit_shape_bytes(t->shape).a);
    if (succeeded(adit_sparse_prune(t->pruned, t->plan, pruning, &why), &why, err) &&
        adit_pruning_verify(t->shape, pruning, t->a, t->pruned, err) &&
        succeeded(adit_sparse_compress(t->plan, t->pruned, &why), &why, err) &&
        succeeded(adit_sparse_multiply(t->d, t->plan, t->b, &why), &why, err) &&
        adit_host_product(t->expected, t->shape, t->pruned, t->b, err) && compare(t, err))
        return true;
    return adit_fail(err, err->code, "%s: %s", pruning == ADIT_SPARSE_TILE ? "tile" : "strip",
                     err->message);
}

static bool run_products(const product_test *t, uint64_t seed, adit_error *err)
{
    const adit_sparse_type type = t->shape.type;
    draw(t->a, t->shape, largest[type].a, adit_mix(8 * seed + type));
    draw(t->b, t->shape, largest[type].b, adit_mix(8 * seed + type + 4));

    adit_sparse_error why;
    const adit_sparse_status status = adit_sparse_compress(t->plan, t->a, &why);
    if (status == ADIT_SPARSE_OK)
        return adit_fail(err, ADIT_E_WRONG, "the card takes a dense matrix for a 2:4 one");
    return (status == ADIT_SPARSE_NOT_SPARSE || succeeded(status, &why, err)) &&
           run_pruning(t, ADIT_SPARSE_TILE, err) && run_pruning(t, ADIT_SPARSE_STRIP, err);
}

static bool run_type(adit_sparse *sparse, adit_sparse_shape shape, uint64_t seed, adit_error *err)
{
    const adit_sparse_bytes bytes = adit_shape_bytes(shape);
    product_test t = {.shape = shape, .a = adit_alloc(bytes.a, err)};
    t.pruned = t.a ? adit_alloc(bytes.a, err) : NULL;
    t.b = t.pruned ? adit_alloc(bytes.b, err) : NULL;
    t.d = t.b ? adit_alloc(bytes.d, err) : NULL;
    t.expected = t.d ? adit_alloc(bytes.d, err) : NULL;

    adit_sparse_error why;
    const bool ok = t.expected &&
                    succeeded(adit_sparse_plan_open(&t.plan, sparse, shape, &why), &why, err) &&
                    run_products(&t, seed, err);
    adit_sparse_plan_close(t.plan);
    free(t.a);
    free(t.pruned);
    free(t.b);
    free(t.d);
    free(t.expected);
    return ok || adit_fail(err, err->code, "%s: %s",
                           adit_format_name(adit_input_format(shape.type)), err->message);
}

bool adit_check_sparse(adit_probe *probe, adit_error *err)
{
    if (probe->info->capability == 0)
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "needs an NVIDIA card (RTX 30, A100 or later) through CUDA, and "
                         "cuSPARSELt (`pip install nvidia-cusparselt-cu13`)");
    adit_sparse *sparse;
    adit_sparse_error why;
    const char *library = probe->settings->sparse_library;
    const adit_sparse_status status =
        adit_sparse_open(&sparse, probe->info->ordinal, library, &why);
    if (status == ADIT_SPARSE_NO_LIBRARY && library)
        return adit_fail(err, ADIT_E_SYSTEM, "%s", why.message);
    if (!succeeded(status, &why, err))
        return false;
    json_object_set_new(probe->json, "library", json_string(adit_sparse_library(sparse)));

    /* Large enough to give every multiprocessor some of the work. */
    const uint32_t side = TILE * (uint32_t)ceil(sqrt(2.0 * probe->info->units));
    bool ok = true;
    for (adit_sparse_type type = ADIT_SPARSE_FP16; ok && type <= ADIT_SPARSE_INT8; type++)
        ok = run_type(sparse, (adit_sparse_shape){type, side, side, DEPTH}, probe->seed, err);
    if (ok)
        adit_probe_pass(probe, "fp16, bf16 and int8, tile and strip; cuSPARSELt %s",
                        adit_sparse_library(sparse));
    adit_sparse_close(sparse);
    return ok;
}
