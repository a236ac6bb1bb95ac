/* Listing OpenCL's devices in a child process. */
#include "support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "device/backend.h"
#include "device/discovery.h"
#include "os/process.h"

extern const adit_backend adit_opencl_backend;

static void write_id(void *result)
{
    *(pid_t *)result = getpid();
}

static void *await_lock(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

static void there_is_no_child_while_another_thread_runs(void **state)
{
    (void)state;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, await_lock, &lock), 0);
    const adit_child *child = adit_child_start(write_id, sizeof(pid_t));
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    assert_null(child);
}

static void the_child_lists_what_this_process_would(void **state)
{
    const adit_child *child = *state;
    if (!child)
        skip_because("there can be no child: this is not Linux, or a tool has a thread here");
    assert_int_not_equal(*(const pid_t *)adit_child_result(child), getpid());
    static adit_device_list theirs, ours;
    adit_error why;
    theirs.count = adit_opencl_backend.preview(theirs.at, ADIT_MAX_DEVICES, &why);
    assert_null(dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
    ours.count = adit_opencl_backend.discover(ours.at, ADIT_MAX_DEVICES, &why);
    assert_int_equal(theirs.count, ours.count);
    for (size_t i = 0; i < ours.count; i++)
        assert_string_equal(theirs.at[i].name, ours.at[i].name);
}

int main(void)
{
    adit_child *child = adit_child_start(write_id, sizeof(pid_t));
    adit_rig_prepare();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_is_no_child_while_another_thread_runs),
        cmocka_unit_test_prestate(the_child_lists_what_this_process_would, child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
