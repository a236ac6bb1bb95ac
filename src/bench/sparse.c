/* `adit bench sparse`: 2:4 products beside dense ones, on normally distributed matrices. Both
 * rates count 2mnk operations a product, so their ratio is the speed-up. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/sparse_cublas.h"
#include "bench/subject.h"
#include "device/cuda/cuda.h"
#include "os/clock.h"
#include "os/random.h"
#include "sparse/product.h"

enum {
    DEFAULT_SIZE = 8192,
    TRIES = 3,
    WARM_UPS = 5,
    BURST = 30,    /* products between two markers */
    SAMPLES = 256, /* elements of each result that the host works out too */
    DRAWS = 1 << 16,
};

/* A card under load slows down to its power limit within a second, and takes a moment to recover.
 */
#define REST_SECONDS 0.5

typedef struct bench {
    const adit_trial *trial;
    adit_queue *queue;
    adit_marker *start, *end;
    adit_tensor_cores *cores;
    adit_cublas *cublas; /* NULL if it is not installed */

    /* For the type in hand. */
    adit_sparse_shape shape;
    adit_product *product;
    void *host_a, *host_b;
    adit_buffer *a, *b, *d;
} bench;

typedef bool multiplier(const bench *b, adit_error *err);

static bool multiply_dense(const bench *b, adit_error *err)
{
    return adit_cublas_multiply(b->cublas, b->shape, adit_cuda_address(b->d),
                                adit_cuda_address(b->a), adit_cuda_address(b->b), err);
}

static bool multiply_sparse(const bench *b, adit_error *err)
{
    return adit_product_multiply(b->product, adit_cuda_address(b->d), adit_cuda_address(b->b), err);
}

/* Standard normal values, or for integers 32 times as wide, picked from DRAWS made beforehand. */
static bool draw_matrix(void *matrix, adit_format format, size_t count, uint64_t seed,
                        adit_error *err)
{
    const size_t size = adit_format_size(format);
    uint8_t *draws = adit_alloc(DRAWS * size, err);
    if (!draws)
        return false;
    for (size_t i = 0; i < DRAWS; i++) {
        const double radius = sqrt(-2 * log(((double)i + 0.5) / DRAWS));
        const double angle = (double)adit_mix(i + 1) * 0x1p-63 * M_PI;
        adit_element_set(format, draws, i, radius * cos(angle) * (format == ADIT_INT8 ? 32 : 1));
    }
    for (size_t i = 0; i < count; i++) {
        const size_t pick = adit_mix(seed << 32 | i) % DRAWS;
        if (size == 1)
            ((uint8_t *)matrix)[i] = draws[pick];
        else
            memcpy((uint16_t *)matrix + i, draws + 2 * pick, 2);
    }
    free(draws);
    return true;
}

static bool load_matrix(const bench *b, void **host, adit_buffer **buffer, uint64_t seed,
                        adit_error *err)
{
    adit_device *dev = b->trial->dev;
    const adit_format format = adit_input_format(b->shape.type);
    const size_t size = adit_shape_bytes(b->shape).a;
    *buffer = adit_buffer_create(dev, size, ADIT_ON_DEVICE, err);
    *host = *buffer ? adit_alloc(size, err) : NULL;
    return *host && draw_matrix(*host, format, size / adit_format_size(format), seed, err) &&
           adit_queue_write(dev, b->queue, *buffer, 0, *host, size, err) &&
           adit_queue_finish(dev, b->queue, err);
}

/* A sum in binary32, in any order, is off by far less than 2^-14 of its terms' magnitudes; then
 * it is rounded to 11 or 8 bits. Integers are exact up to 2^24, as they pass through a float. */
static bool verify_element(const bench *b, size_t row, size_t column, adit_error *err)
{
    const adit_format in = adit_input_format(b->shape.type);
    const adit_format out = adit_output_format(b->shape.type);
    const size_t k = b->shape.k, size = adit_format_size(out);
    double expected = 0, magnitudes = 0;
    for (size_t l = 0; l < k; l++) {
        const double term = adit_element_get(in, b->host_a, row * k + l) *
                            adit_element_get(in, b->host_b, column * k + l);
        expected += term;
        magnitudes += fabs(term);
    }
    const double tolerance =
        out == ADIT_INT32
            ? floor(fabs(expected) * 0x1p-24)
            : magnitudes * 0x1p-14 + fabs(expected) * (out == ADIT_FP16 ? 0x1p-10 : 0x1p-7);

    union {
        uint16_t narrow;
        int32_t wide;
    } element;
    if (!adit_queue_read(b->trial->dev, b->queue, &element, b->d,
                         (row * b->shape.n + column) * size, size, err) ||
        !adit_queue_finish(b->trial->dev, b->queue, err))
        return false;
    const double actual = adit_element_get(out, &element, 0);
    return fabs(actual - expected) <= tolerance ||
           adit_fail(err, ADIT_E_WRONG,
                     "the %s product has %g at row %zu, column %zu, and the host has %g; lower any "
                     "overclock and run `adit check`",
                     adit_format_name(in), actual, row, column, expected);
}

static bool repeat(const bench *b, multiplier *multiply, unsigned count, adit_error *err)
{
    for (unsigned i = 0; i < count; i++)
        if (!multiply(b, err))
            return false;
    return true;
}

/* After a rest: one burst, or as many as fill --duration. */
static bool time_products(const bench *b, double *rate, multiplier *multiply, adit_error *err)
{
    adit_device *dev = b->trial->dev;
    adit_sleep(REST_SECONDS);
    if (!repeat(b, multiply, WARM_UPS, err) ||
        !adit_queue_fill(dev, b->queue, b->d, 0, adit_shape_bytes(b->shape).d, 0xff, err))
        return false;

    const double stop = adit_now() + b->trial->settings->duration;
    double total = 0, products = 0;
    do {
        double seconds;
        if (!adit_queue_mark(dev, b->queue, b->start, err) || !repeat(b, multiply, BURST, err) ||
            !adit_queue_mark(dev, b->queue, b->end, err) || !adit_marker_wait(dev, b->end, err) ||
            !adit_marker_seconds(dev, &seconds, b->start, b->end, err))
            return false;
        total += seconds;
        products += BURST;
    } while (adit_now() < stop);
    *rate = 2.0 * b->shape.m * b->shape.n * b->shape.k * products / total;
    return true;
}

/* Single bursts differ by several percent with the card's power state, so the best of a few counts.
 * Then a sample of the last result is verified. */
static bool measure(const bench *b, double *best, multiplier *multiply, adit_error *err)
{
    *best = 0;
    for (unsigned tries = b->trial->settings->duration > 0 ? 1 : TRIES; tries > 0; tries--) {
        double rate;
        if (!time_products(b, &rate, multiply, err))
            return false;
        *best = fmax(*best, rate);
    }
    for (uint64_t i = 0; i < SAMPLES; i++)
        if (!verify_element(b, adit_mix(2 * i) % b->shape.m, adit_mix(2 * i + 1) % b->shape.n, err))
            return false;
    return true;
}

static bool make_sparse(const bench *b, adit_error *err)
{
    adit_device *dev = b->trial->dev;
    const uint64_t a = adit_cuda_address(b->a);
    return adit_product_prune(b->product, a, ADIT_SPARSE_STRIP, err) &&
           adit_product_compress(b->product, a, err) &&
           adit_queue_read(dev, b->queue, b->host_a, b->a, 0, adit_shape_bytes(b->shape).a, err) &&
           adit_queue_finish(dev, b->queue, err) &&
           adit_product_tune(b->product, adit_cuda_address(b->d), adit_cuda_address(b->b), err);
}

static void report(const bench *b, double sparse, double dense)
{
    const char *type = adit_format_name(adit_input_format(b->shape.type));
    json_t *entry = json_pack("{s:s, s:i}", "type", type, "verified", SAMPLES);
    adit_json_set_number(entry, "sparse_operations_per_second", sparse);
    adit_json_set_number(entry, "dense_operations_per_second", dense);
    json_array_append_new(json_object_get(b->trial->json, "products"), entry);

    const char *unit = b->shape.type == ADIT_SPARSE_INT8 ? "TOP/s  " : "TFLOP/s";
    if (b->cublas)
        adit_trial_say(b->trial, "  %s  sparse %7.1f %s  dense %7.1f %s  %.2fx", type,
                       sparse / 1e12, unit, dense / 1e12, unit, sparse / dense);
    else
        adit_trial_say(b->trial, "  %s  sparse %7.1f %s", type, sparse / 1e12, unit);
}

/* The dense product goes first, while A has no zeros: they would save it power. */
static bool bench_type(bench b, adit_sparse_type type, adit_error *err)
{
    adit_device *dev = b.trial->dev;
    double sparse, dense = NAN;
    b.shape.type = type;
    b.product = adit_product_create(b.cores, b.shape, err);
    if (b.product)
        b.d = adit_buffer_create(dev, adit_shape_bytes(b.shape).d, ADIT_ON_DEVICE, err);
    const bool ok = b.d && load_matrix(&b, &b.host_a, &b.a, 1, err) &&
                    load_matrix(&b, &b.host_b, &b.b, 2, err) &&
                    (!b.cublas || measure(&b, &dense, multiply_dense, err)) &&
                    make_sparse(&b, err) && measure(&b, &sparse, multiply_sparse, err);
    if (ok)
        report(&b, sparse, dense);
    adit_product_release(b.product);
    adit_buffer_release(dev, b.a);
    adit_buffer_release(dev, b.b);
    adit_buffer_release(dev, b.d);
    free(b.host_a);
    free(b.host_b);
    return ok;
}

static bool open_libraries(bench *b, adit_lt *lt, adit_error *err)
{
    const adit_trial *trial = b->trial;
    const adit_cuda_driver *cu = adit_cuda_enter(trial->dev);
    if (!adit_lt_load(lt, trial->settings->sparse_library, adit_cuda_major(cu), err))
        return false;
    b->cores = adit_tensor_cores_open(cu, lt, adit_cuda_stream(b->queue), err);
    if (!b->cores)
        return false;
    json_object_set_new(trial->json, "library", json_string(lt->description));
    json_object_set_new(trial->json, "size", json_integer(b->shape.m));
    json_object_set_new(trial->json, "products", json_array());
    adit_trial_say(trial, "  cuSPARSELt %s", lt->description);
    adit_trial_say(trial, "  %u x %u x %u; the host verifies %d elements of each result",
                   b->shape.m, b->shape.n, b->shape.k, SAMPLES);

    adit_error why;
    b->cublas = adit_cublas_open(adit_cuda_major(cu), adit_cuda_stream(b->queue), &why);
    if (!b->cublas)
        adit_trial_say(trial, "  no dense rates: %s", why.message);
    return true;
}

bool adit_bench_sparse(const adit_trial *trial, adit_error *err)
{
    adit_device *dev = trial->dev;
    const adit_device_info *info = adit_device_describe(dev);
    const uint32_t size = trial->settings->size ? trial->settings->size : DEFAULT_SIZE;
    bench b = {.trial = trial, .shape = {.m = size, .n = size, .k = size}};
    if (!adit_shape_check(b.shape, err))
        return adit_fail(err, ADIT_E_INPUT, "--size %u: %s", size, err->message);
    if (info->capability == 0)
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "sparse products need an NVIDIA card through CUDA; choose one with -d");
    if (!adit_tensor_cores_expect(info->capability, err))
        return false;

    adit_lt lt;
    b.queue = adit_queue_create(dev, ADIT_PRIORITY_NORMAL, err);
    b.start = b.queue ? adit_marker_create(dev, err) : NULL;
    b.end = b.start ? adit_marker_create(dev, err) : NULL;
    const bool ok = b.end && open_libraries(&b, &lt, err) && bench_type(b, ADIT_SPARSE_FP16, err) &&
                    bench_type(b, ADIT_SPARSE_BF16, err) && bench_type(b, ADIT_SPARSE_INT8, err);
    adit_cublas_close(b.cublas);
    adit_tensor_cores_close(b.cores);
    adit_marker_release(dev, b.start);
    adit_marker_release(dev, b.end);
    adit_queue_release(dev, b.queue);
    return ok;
}
