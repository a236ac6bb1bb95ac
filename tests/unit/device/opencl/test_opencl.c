/* What is particular to OpenCL, on a real driver: building, the cache, and counting memory. */
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"
#include "searching.h"

#define SOURCE "__kernel void answer(__global uint *to) { *to = ANSWER; }"

static adit_error err;

/* The driver starts first, so that a cache of its own does not move to the folder too. */
static adit_device *open_with_cache_in(const char *folder)
{
    adit_device_info info = device_or_skip(ADIT_OPENCL);
    info.is_gpu = true; /* only their programs are cached */
    adit_device *dev = adit_device_open(&info, &err);
    assert_ok(dev, &err);
    setenv("XDG_CACHE_HOME", folder, 1);
    return dev;
}

static adit_program *load(adit_device *dev, const char *source, const char *options)
{
    const adit_image image = {.name = "test", .opencl = {source, strlen(source)}};
    return adit_program_load(dev, &(adit_code){&image, options, NULL}, &err);
}

static uint32_t answer_of(adit_device *dev, const char *source, const char *options)
{
    adit_program *program = load(dev, source, options);
    assert_ok(program, &err);
    assert_true(adit_program_inspect(dev, program).binary.size > 0);
    adit_kernel *kernel = adit_program_kernel(dev, program, "answer", &err);
    adit_buffer *buffer = adit_buffer_create(dev, 4, ADIT_ON_DEVICE, &err);
    adit_queue *queue = adit_queue_create(dev, ADIT_PRIORITY_NORMAL, &err);
    assert_ok(kernel && buffer && queue, &err);
    assert_true(adit_kernel_inspect(dev, kernel).max_group_size > 0);

    uint32_t answer = 0;
    const adit_launch launch = {kernel, 1, 1, &ADIT_BUFFER(buffer), 1};
    assert_ok(adit_queue_launch(dev, queue, &launch, &err) &&
                  adit_queue_read(dev, queue, &answer, buffer, 0, sizeof answer, &err),
              &err);
    adit_queue_release(dev, queue);
    adit_buffer_release(dev, buffer);
    adit_program_release(dev, program);
    return answer;
}

static struct stat status_of(const char *path)
{
    struct stat status = {0};
    assert_int_equal(stat(path, &status), 0);
    return status;
}

/* Every build from source puts a new file in the entry's place. */
static void a_program_is_built_once_and_again_after_damage(void **state)
{
#ifdef _WIN32
    skip_because("stat() gives no file a number on Windows");
#endif
    adit_device *dev = open_with_cache_in(*state);
    assert_int_equal(answer_of(dev, SOURCE, "-D ANSWER=41"), 41);
    const folder_path entry = only_file(*state, "adit/opencl/*");
    const struct stat first = status_of(entry.text);
    assert_int_equal(answer_of(dev, SOURCE, "-D ANSWER=41"), 41);
    assert_int_equal(status_of(entry.text).st_ino, first.st_ino);

    assert_int_equal(truncate(entry.text, first.st_size / 2), 0);
    assert_int_equal(answer_of(dev, SOURCE, "-D ANSWER=41"), 41);
    assert_int_not_equal(status_of(entry.text).st_ino, first.st_ino);

    assert_int_equal(answer_of(dev, SOURCE, "-D ANSWER=42"), 42);
    assert_int_equal(answer_of(dev, "#define ANSWER 43\n" SOURCE, NULL), 43);
    assert_int_equal(answer_of(dev, "#define ANSWER 44\n" SOURCE, NULL), 44);
    adit_device_close(dev);
}

static void a_cache_that_cannot_be_written_stops_nothing(void **state)
{
    put_file(*state, "adit", "a file in the folder's way");
    adit_device *dev = open_with_cache_in(*state);
    assert_int_equal(answer_of(dev, SOURCE, "-D ANSWER=41"), 41);
    assert_null(load(dev, SOURCE, "-D ANSWER=undeclared_name"));
    assert_non_null(strstr(err.message, "undeclared_name"));
    adit_device_close(dev);
}

static void a_failed_build_shows_its_log(void **state)
{
    adit_device *dev = open_with_cache_in(*state);
    assert_null(load(dev, SOURCE, "-D ANSWER=undeclared_name"));
    assert_int_equal(err.code, ADIT_E_DEVICE);
    assert_non_null(strstr(err.message, "cannot build the test kernels"));
    assert_non_null(strstr(err.message, "undeclared_name"));
    assert_null(strchr(err.message, '\n'));

    const folder_path log = only_file(*state, "adit/opencl/*");
    assert_non_null(strstr(err.message, log.text));
    assert_true(status_of(log.text).st_size > 0);
    adit_device_close(dev);
}

/* A driver would grant all of these, and fail or page later. */
static void buffers_are_counted_against_the_memory(void **state)
{
    (void)state;
    adit_device_info info = device_or_skip(ADIT_OPENCL);
    info.memory = 8 * ADIT_MIB;
    info.largest_buffer = 5 * ADIT_MIB;
    adit_device *dev = adit_device_open(&info, &err);
    assert_ok(dev, &err);
    const uint64_t before = adit_device_free_memory(dev);

    assert_null(adit_buffer_create(dev, 6 * ADIT_MIB, ADIT_ON_DEVICE, &err));
    assert_int_equal(err.code, ADIT_E_MEMORY);
    adit_buffer *buffer = adit_buffer_create(dev, 5 * ADIT_MIB, ADIT_ON_DEVICE, &err);
    assert_ok(buffer, &err);
    assert_int_equal(adit_device_free_memory(dev), before - 5 * ADIT_MIB);
    assert_null(adit_buffer_create(dev, 4 * ADIT_MIB, ADIT_ON_DEVICE, &err));
    assert_int_equal(err.code, ADIT_E_MEMORY);

    adit_buffer_release(dev, buffer);
    assert_int_equal(adit_device_free_memory(dev), before);
    adit_device_close(dev);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_program_is_built_once_and_again_after_damage),
        IN_A_FOLDER(a_cache_that_cannot_be_written_stops_nothing),
        IN_A_FOLDER(a_failed_build_shows_its_log),
        cmocka_unit_test(buffers_are_counted_against_the_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
