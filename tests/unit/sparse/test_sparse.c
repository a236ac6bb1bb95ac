/* The sparse library, check and benchmark, against the stand-ins in tests/nvidia. */
#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "bench/subject.h"
#include "checking.h"
#include "device/backend.h"
#include "sparse/product.h"

extern const adit_backend adit_cuda_backend;

enum {
    M = 32,
    N = 64,
    K = 96,
};

static const adit_sparse_shape shape = {ADIT_SPARSE_INT8, M, N, K};
static const adit_device_info card = {.backend = &adit_cuda_backend,

                                      .is_gpu = true,
                                      .label = "GPU 0",
                                      .units = 1,
                                      .capability = 90};

static adit_cuda_driver cu;
static const int *driver_live, *library_live;
static const size_t *bytes_copied;

static adit_sparse *sparse;
static adit_sparse_plan *plan;
static adit_sparse_error error;
static int8_t a[M * K], b[N * K];
static int32_t d[M * N], expected[M * N];

/* Once they are loaded, the loader takes them for the real ones, whose names they bear. */
static int load_stand_ins(void **state)
{
    (void)state;
    void *driver = dlopen(DRIVER, RTLD_NOW);
    void *library = dlopen(LIBRARY, RTLD_NOW);
    adit_error err;
    if (!driver || !library || !dlopen(CUBLAS, RTLD_NOW) || !adit_cuda_driver_load(&cu, &err))
        return -1;
    driver_live = dlsym(driver, "stand_in_live");
    bytes_copied = dlsym(driver, "stand_in_copied");
    library_live = dlsym(library, "stand_in_live");
    return 0;
}

static int close_all(void **state)
{
    (void)state;
    adit_sparse_plan_close(plan);
    adit_sparse_close(sparse);
    plan = NULL;
    sparse = NULL;
    unsetenv("STAND_IN_FAULT");
    unsetenv("STAND_IN_VERSION");
    return *driver_live != 0 || *library_live != 0 ? -1 : 0;
}

static void plant(const char *fault)
{
    setenv("STAND_IN_FAULT", fault, 1);
}

static void assert_status(adit_sparse_status actual, adit_sparse_status status, const char *part)
{
    assert_contains(error.message, part);
    assert_int_equal(actual, status);
}

static void open_plan(void)
{
    uint64_t seed = 5;
    for (size_t i = 0; i < sizeof a; i++)
        a[i] = (int8_t)next_random(&seed);
    for (size_t i = 0; i < sizeof b; i++)
        b[i] = (int8_t)next_random(&seed);
    assert_int_equal(adit_sparse_open(&sparse, 0, LIBRARY, NULL), ADIT_SPARSE_OK);
    assert_int_equal(adit_sparse_plan_open(&plan, sparse, shape, NULL), ADIT_SPARSE_OK);
}

static void multiply_and_compare(void *pruned, const void *right, void *out)
{
    assert_int_equal(adit_sparse_prune(pruned, plan, ADIT_SPARSE_TILE, NULL), ADIT_SPARSE_OK);
    assert_int_equal(adit_sparse_compress(plan, pruned, NULL), ADIT_SPARSE_OK);
    assert_int_equal(adit_sparse_multiply(out, plan, right, NULL), ADIT_SPARSE_OK);
    assert_int_equal(adit_sparse_reference(expected, shape, pruned, right, NULL), ADIT_SPARSE_OK);
    assert_memory_equal(out, expected, sizeof expected);
}

static void host_matrices_are_multiplied_and_the_context_is_kept(void **state)
{
    char callers_own;
    void *current;
    cu.context_enter(&callers_own);
    open_plan();
    multiply_and_compare(a, b, d);
    assert_int_equal(close_all(state), 0);
    cu.context_current(&current);
    assert_ptr_equal(current, &callers_own);
    cu.context_enter(NULL);
}

static void matrices_on_the_card_are_used_in_place(void **state)
{
    (void)state;
    open_plan();
    void *context;
    uint64_t address;
    cu.context_retain(&context, 0);
    cu.context_enter(context);
    assert_int_equal(cu.alloc(&address, sizeof a + sizeof b + sizeof d), 0);
    char *on_card = adit_cuda_pointer(address);
    memcpy(on_card, a, sizeof a);
    memcpy(on_card + sizeof a, b, sizeof b);

    const size_t before = *bytes_copied;
    multiply_and_compare(on_card, on_card + sizeof a, on_card + sizeof a + sizeof b);
    assert_int_equal(*bytes_copied - before, sizeof(int32_t)); /* the pattern's verdict */

    assert_status(adit_sparse_compress(plan, on_card + 8, &error), ADIT_SPARSE_INVALID, "aligned");
    plant("other-card");
    assert_status(adit_sparse_compress(plan, on_card, &error), ADIT_SPARSE_INVALID, "on card 0");
    cu.free(address);
    cu.context_release(0);
}

static void a_dense_matrix_is_refused_and_the_last_one_stays(void **state)
{
    (void)state;
    open_plan();
    assert_status(adit_sparse_multiply(d, plan, b, &error), ADIT_SPARSE_INVALID, "compress one");
    multiply_and_compare(a, b, d);
    memset(a + sizeof a - 4, 1, 3);
    assert_status(adit_sparse_compress(plan, a, &error), ADIT_SPARSE_NOT_SPARSE, "prune it first");
    memset(d, 0, sizeof d);
    assert_int_equal(adit_sparse_multiply(d, plan, b, NULL), ADIT_SPARSE_OK);
    assert_memory_equal(d, expected, sizeof d);
    multiply_and_compare(a, b, d); /* the refusal does not stand for the next matrix */
}

static void each_failure_to_open_has_its_status(void **state)
{
    (void)state;
    static const struct {
        const char *fault, *library;
        unsigned card;
        adit_sparse_status status;
        const char *part;
    } cases[] = {
        {"no-card", LIBRARY, 0, ADIT_SPARSE_NO_DEVICE, "sees no card"},
        {"", LIBRARY, 1, ADIT_SPARSE_NO_DEVICE, "no card 1"},
        {"old-card", LIBRARY, 0, ADIT_SPARSE_UNSUPPORTED, "this card has 7.0"},
        {"", STAND_INS "/absent.so", 0, ADIT_SPARSE_NO_LIBRARY, "absent.so"},
        {"", CUBLAS, 0, ADIT_SPARSE_NO_LIBRARY, "has no cusparseLtGetProperty"},
        {"no-start", LIBRARY, 0, ADIT_SPARSE_FAILED, "driver may be older"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        plant(cases[i].fault);
        assert_status(adit_sparse_open(&sparse, cases[i].card, cases[i].library, &error),
                      cases[i].status, cases[i].part);
        assert_null(sparse);
    }
}

static void each_later_failure_has_its_status(void **state)
{
    (void)state;
    open_plan();
    multiply_and_compare(a, b, d);
    adit_sparse_plan *other = plan;
    plant("unsupported");
    assert_status(adit_sparse_plan_open(&other, sparse, shape, &error), ADIT_SPARSE_UNSUPPORTED,
                  "not supported");
    assert_null(other);
    plant("full");
    assert_status(adit_sparse_plan_open(&other, sparse, shape, &error), ADIT_SPARSE_NO_MEMORY,
                  "out of memory");
    assert_status(adit_sparse_multiply(d, plan, b, &error), ADIT_SPARSE_NO_MEMORY, "out of memory");
    plant("crash");
    assert_status(adit_sparse_multiply(d, plan, b, &error), ADIT_SPARSE_FAILED, "execution failed");

    assert_status(adit_sparse_prune(a, plan, 2, &error), ADIT_SPARSE_INVALID, "pruning must be");
    assert_status(adit_sparse_prune(NULL, plan, 0, &error), ADIT_SPARSE_INVALID, "NULL");
    assert_status(adit_sparse_multiply(d, NULL, b, &error), ADIT_SPARSE_INVALID, "NULL");
    assert_status(adit_sparse_plan_open(&other, sparse, (adit_sparse_shape){0}, &error),
                  ADIT_SPARSE_INVALID, "multiples of 32");
}

static void versions_are_gated(void **state)
{
    static const char *const refused[] = {"0.5.0", "0.5.9", "0.6.2"};
    static const char *const taken[][2] = {{"0.6.3", "0.6.3 at "},
                                           {"0.7.0", "0.7.0 at "},
                                           {"0.10.4", "0.10.4 at "},
                                           {"0.11.0", "0.11.0 (untested) at "},
                                           {"1.0.0", "1.0.0 (untested) at "}};
    for (size_t i = 0; i < ADIT_COUNT(refused); i++) {
        setenv("STAND_IN_VERSION", refused[i], 1);
        assert_status(adit_sparse_open(&sparse, 0, LIBRARY, &error), ADIT_SPARSE_NO_LIBRARY,
                      "0.6.3 or later");
    }
    for (size_t i = 0; i < ADIT_COUNT(taken); i++) {
        setenv("STAND_IN_VERSION", taken[i][0], 1);
        assert_int_equal(adit_sparse_open(&sparse, 0, LIBRARY, NULL), ADIT_SPARSE_OK);
        assert_contains(adit_sparse_library(sparse), taken[i][1]);
        assert_int_equal(close_all(state), 0);
    }
}

static void the_check_finds_each_fault(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"", "pass", "fp16, bf16 and int8"},
        {"fp16", "fail",
         "fp16: tile: wrong elements in the product: 1; the first, at row 5, column 7"},
        {"bf16", "fail", "bf16: tile: wrong elements in the product: 1;"},
        {"int8", "fail", "int8: tile: wrong elements in the product: 1;"},
        {"strip-for-tile", "fail", "not 2:4"},
        {"keeps-smallest", "fail", "did not keep the largest"},
        {"accepts-all", "fail", "takes a dense matrix for a 2:4 one"},
        {"rejects-all", "fail", "takes a 2:4 matrix for a dense one"},
        {"crash", "error", "execution failed"},
        {"unsupported", "skipped", "not supported"},
        {"old-card", "skipped", "compute capability 8.0"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        plant(cases[i][0]);
        assert_result(run_check((adit_check_settings){.only = "sparse", .json = true}, &card, 1),
                      cases[i][1], cases[i][2]);
    }
}

static void a_named_library_that_is_missing_is_an_error(void **state)
{
    (void)state;
    adit_check_settings settings = {.only = "sparse", .json = true};
    settings.sparse_library = STAND_INS "/absent.so";
    assert_result(run_check(settings, &card, 1), "error", "absent.so");
}

static bool bench(json_t *json, uint32_t size, adit_error *err)
{
    const adit_bench_settings settings = {.json = true, .size = size};
    const adit_trial trial = {
        .settings = &settings, .dev = adit_device_open(&card, err), .json = json};
    assert_non_null(trial.dev);
    const bool ok = adit_bench_sparse(&trial, err);
    adit_device_close(trial.dev);
    return ok;
}

static void the_benchmark_counts_only_right_products(void **state)
{
    (void)state;
    adit_error err;
    json_t *json = json_object();
    assert_true(bench(json, 32, &err));
    const json_t *products = json_object_get(json, "products");
    assert_int_equal(json_array_size(products), 3);
    for (size_t i = 0; i < 3; i++) {
        const json_t *product = json_array_get(products, i);
        assert_true(json_real_value(json_object_get(product, "sparse_operations_per_second")) > 0);
        assert_true(json_real_value(json_object_get(product, "dense_operations_per_second")) > 0);
    }

    static const char *const faults[] = {"idle", "dense-idle"};
    for (size_t i = 0; i < ADIT_COUNT(faults); i++) {
        plant(faults[i]);
        assert_false(bench(json, 32, &err));
        assert_int_equal(err.code, ADIT_E_WRONG);
    }
    assert_false(bench(json, 100, &err));
    assert_int_equal(err.code, ADIT_E_INPUT);
    json_decref(json);
}

/* Last, since nothing works after it. */
static void an_illegal_address_outlasts_the_device(void **state)
{
    (void)state;
    adit_error err;
    plant("illegal-address");
    for (int opening = 0; opening < 2; opening++) {
        void *context;
        cu.context_retain(&context, 0);
        cu.context_enter(context);
        uint64_t address;
        assert_false(adit_cuda_check(&cu, cu.alloc(&address, 1), "allocating", &err));
        assert_int_equal(err.code, ADIT_E_DEVICE);
        cu.context_release(0);
        plant("none");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(host_matrices_are_multiplied_and_the_context_is_kept, close_all),
        cmocka_unit_test_teardown(matrices_on_the_card_are_used_in_place, close_all),
        cmocka_unit_test_teardown(a_dense_matrix_is_refused_and_the_last_one_stays, close_all),
        cmocka_unit_test_teardown(each_failure_to_open_has_its_status, close_all),
        cmocka_unit_test_teardown(each_later_failure_has_its_status, close_all),
        cmocka_unit_test_teardown(versions_are_gated, close_all),
        cmocka_unit_test_teardown(the_check_finds_each_fault, close_all),
        cmocka_unit_test_teardown(a_named_library_that_is_missing_is_an_error, close_all),
        cmocka_unit_test_teardown(the_benchmark_counts_only_right_products, close_all),
        cmocka_unit_test_teardown(an_illegal_address_outlasts_the_device, close_all),
    };
    return cmocka_run_group_tests(tests, load_stand_ins, NULL);
}
