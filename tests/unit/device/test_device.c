/* What device.h promises, on every back end. */
#include "support.h"

#include <string.h>

#include "device/cuda/driver.h"
#include "os/clock.h"
#include "searching.h"

extern const adit_image adit_image_device_probe;

enum {
    WORDS = 1000, /* no multiple of GROUP */
    GROUP = 64
};

static const uint64_t factor = 0x9e3779b97f4a7c15;

static uint32_t scaled(uint32_t word, uint64_t i, uint64_t by)
{
    return (uint32_t)((word * by >> 32) + i);
}

static void scale_on_cpu(void *const *args, uint64_t first, uint64_t count)
{
    uint32_t *words = args[0];
    for (uint64_t i = first; i < first + count; i++)
        words[i] = scaled(words[i], i, *(const uint64_t *)args[2]);
}

static const adit_cpu_kernel cpu_kernels[] = {{"scale", scale_on_cpu}, {NULL, NULL}};
static const adit_code code = {&adit_image_device_probe, NULL, cpu_kernels};

typedef struct bench {
    adit_device *dev;
    adit_program *program;
    adit_kernel *kernel;
    adit_queue *queue;
    adit_buffer *buffer;
    adit_error err;
} bench;

#define OK(b, call) assert_ok(call, &(b)->err)

static void open_bench(bench *b, void **state, adit_placement placement)
{
    const adit_device_info info = device_or_skip(*(const adit_api *)*state);
    OK(b, (b->dev = adit_device_open(&info, &b->err)));
    OK(b, (b->program = adit_program_load(b->dev, &code, &b->err)));
    OK(b, (b->kernel = adit_program_kernel(b->dev, b->program, "scale", &b->err)));
    OK(b, (b->queue = adit_queue_create(b->dev, ADIT_PRIORITY_NORMAL, &b->err)));
    OK(b, (b->buffer = adit_buffer_create(b->dev, 4 * (WORDS + 1), placement, &b->err)));
}

static void close_bench(bench *b)
{
    adit_queue_release(b->dev, b->queue);
    adit_buffer_release(b->dev, b->buffer);
    adit_program_release(b->dev, b->program);
    adit_device_close(b->dev);
}

static void scale(bench *b, uint64_t by)
{
    const uint32_t count = WORDS;
    const adit_arg args[] = {ADIT_BUFFER(b->buffer), ADIT_VALUE(count), ADIT_VALUE(by)};
    const adit_launch launch = {b->kernel, WORDS, GROUP, args, ADIT_COUNT(args)};
    OK(b, adit_queue_launch(b->dev, b->queue, &launch, &b->err));
}

static void read_back(bench *b, void *to, uint64_t offset, size_t size)
{
    OK(b, adit_queue_read(b->dev, b->queue, to, b->buffer, offset, size, &b->err));
    OK(b, adit_queue_finish(b->dev, b->queue, &b->err));
}

static void a_queue_runs_in_order_and_each_launch_keeps_its_arguments(void **state)
{
    bench b;
    open_bench(&b, state, ADIT_ON_DEVICE);
    uint32_t in[WORDS + 1], out[WORDS + 1];
    uint64_t seed = 1;
    for (size_t i = 0; i <= WORDS; i++)
        in[i] = (uint32_t)next_random(&seed);
    OK(&b, adit_queue_write(b.dev, b.queue, b.buffer, 0, in, sizeof in, &b.err));
    scale(&b, factor);
    scale(&b, ~factor);
    read_back(&b, out, 0, sizeof out);
    for (size_t i = 0; i < WORDS; i++)
        assert_int_equal(out[i], scaled(scaled(in[i], i, factor), i, ~factor));
    assert_int_equal(out[WORDS], in[WORDS]);
    close_bench(&b);
}

static void fills_and_copies_take_any_offset_and_size(void **state)
{
    bench b;
    open_bench(&b, state, ADIT_ON_DEVICE);
    OK(&b, adit_queue_fill(b.dev, b.queue, b.buffer, 0, 16, '.', &b.err));
    OK(&b, adit_queue_fill(b.dev, b.queue, b.buffer, 3, 2, 'x', &b.err));
    OK(&b, adit_queue_fill(b.dev, b.queue, b.buffer, 12, 4, 'y', &b.err));
    OK(&b, adit_queue_fill(b.dev, b.queue, b.buffer, 2, 0, 'z', &b.err));
    OK(&b, adit_queue_write(b.dev, b.queue, b.buffer, 7, "abc", 3, &b.err));
    char text[16] = "";
    read_back(&b, text, 1, 13);
    assert_string_equal(text, "..xx..abc..yy");
    close_bench(&b);
}

static void kernels_and_the_host_take_turns_at_a_host_buffer(void **state)
{
    bench b;
    open_bench(&b, state, ADIT_ON_HOST);
    uint32_t expected = 0;
    for (uint32_t turn = 0; turn < 3; turn++) {
        uint32_t *words = adit_buffer_map(b.dev, b.buffer, &b.err);
        OK(&b, words);
        if (turn > 0)
            assert_int_equal(words[7], expected);
        memset(words, (int)turn + 1, 4 * WORDS);
        expected = scaled(words[7], 7, factor);
        OK(&b, adit_buffer_unmap(b.dev, b.buffer, &b.err));
        scale(&b, factor);
        OK(&b, adit_queue_finish(b.dev, b.queue, &b.err));
    }
    close_bench(&b);
}

static void a_fetch_has_arrived_once_the_marker_after_it_has_passed(void **state)
{
    bench b;
    open_bench(&b, state, ADIT_ON_DEVICE);
    adit_buffer *mailbox = adit_buffer_create(b.dev, 8, ADIT_ON_HOST, &b.err);
    uint8_t *mail = mailbox ? adit_buffer_map(b.dev, mailbox, &b.err) : NULL;
    OK(&b, mail);
    for (uint8_t byte = 1; byte <= 2; byte++) {
        OK(&b, adit_queue_fill(b.dev, b.queue, b.buffer, 0, 4 * WORDS, byte, &b.err));
        OK(&b,
           adit_queue_fetch(b.dev, b.queue, mail + 4 * (size_t)(byte - 1), b.buffer, 4, &b.err));
    }
    OK(&b, adit_queue_finish(b.dev, b.queue, &b.err));
    assert_memory_equal(mail, "\1\1\1\1\2\2\2\2", 8);
    adit_buffer_release(b.dev, mailbox);
    close_bench(&b);
}

/* Polling alone must get there: nothing else prompts the driver. */
static void markers_pass_in_order_and_time_the_work_between(void **state)
{
    bench b;
    open_bench(&b, state, ADIT_ON_DEVICE);
    OK(&b, adit_queue_fill(b.dev, b.queue, b.buffer, 0, 4 * WORDS, 1, &b.err));
    OK(&b, adit_queue_finish(b.dev, b.queue, &b.err));
    adit_marker *from = adit_marker_create(b.dev, &b.err), *to = adit_marker_create(b.dev, &b.err);
    OK(&b, from && to);
    for (int use = 0; use < 2; use++) {
        const double start = adit_now();
        OK(&b, adit_queue_mark(b.dev, b.queue, from, &b.err));
        scale(&b, factor);
        OK(&b, adit_queue_mark(b.dev, b.queue, to, &b.err));
        bool passed = false;
        for (; !passed && adit_now() < start + 120; adit_sleep(0.001))
            OK(&b, adit_marker_poll(b.dev, to, &passed, &b.err));
        assert_true(passed);
        OK(&b, adit_marker_poll(b.dev, from, &passed, &b.err));
        assert_true(passed);
        double seconds;
        OK(&b, adit_marker_seconds(b.dev, &seconds, from, to, &b.err));
        assert_true(seconds > 0 && seconds < adit_now() - start);
    }
    adit_marker_release(b.dev, from);
    adit_marker_release(b.dev, to);
    close_bench(&b);
}

static void a_lack_of_room_leaves_the_device_usable(void **state)
{
    bench b;
    open_bench(&b, state, ADIT_ON_DEVICE);
    const uint64_t memory = adit_device_describe(b.dev)->memory;
    assert_in_range(adit_device_free_memory(b.dev), 1, memory);
    assert_null(adit_buffer_create(b.dev, memory + 1, ADIT_ON_DEVICE, &b.err));
    assert_int_equal(b.err.code, ADIT_E_MEMORY);

    char byte = 0;
    OK(&b, adit_queue_fill(b.dev, b.queue, b.buffer, 0, 1, 42, &b.err));
    read_back(&b, &byte, 0, 1);
    assert_int_equal(byte, 42);
    close_bench(&b);
}

static void what_is_absent_is_named(void **state)
{
    bench b;
    open_bench(&b, state, ADIT_ON_DEVICE);
    assert_null(adit_program_load(b.dev, &(adit_code){0}, &b.err));
    assert_int_equal(b.err.code, ADIT_E_UNAVAILABLE);
    assert_null(adit_program_kernel(b.dev, b.program, "no_such_kernel", &b.err));
    assert_non_null(strstr(b.err.message, "no_such_kernel"));
    close_bench(&b);
}

#define EVERYWHERE(test) ON(cpu, test), ON(opencl, test), ON(cuda, test)

static int no_text(int status, const char **text)
{
    *text = NULL;
    return status;
}

static void only_a_failing_card_is_blamed_on_its_overclock(void **state)
{
    (void)state;
    static const struct {
        int status;
        const char *advice;
    } cases[] = {
        {CU_OUT_OF_MEMORY, "close other programs"},
        {CU_DEVICE_UNAVAILABLE, "compute mode"},
        {CU_NO_JIT_COMPILER, "update the driver"},
        {CU_UNSUPPORTED_PTX_VERSION, "update the driver"},
        {700, "lower any overclock"}, /* an illegal address */
    };
    const adit_cuda_driver cu = {.error_text = no_text};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_error err;
        assert_false(adit_cuda_check(&cu, cases[i].status, "opening the card", &err));
        assert_non_null(strstr(err.message, cases[i].advice));
    }
}

int main(void)
{
    static const adit_api cpu = ADIT_CPU, opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_failing_card_is_blamed_on_its_overclock),
        EVERYWHERE(a_queue_runs_in_order_and_each_launch_keeps_its_arguments),
        EVERYWHERE(fills_and_copies_take_any_offset_and_size),
        EVERYWHERE(kernels_and_the_host_take_turns_at_a_host_buffer),
        EVERYWHERE(a_fetch_has_arrived_once_the_marker_after_it_has_passed),
        EVERYWHERE(markers_pass_in_order_and_time_the_work_between),
        EVERYWHERE(a_lack_of_room_leaves_the_device_usable),
        EVERYWHERE(what_is_absent_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
