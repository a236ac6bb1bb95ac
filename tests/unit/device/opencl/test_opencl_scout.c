/* Listing OpenCL's devices in a child process. */
#include "support.h"

#include <pthread.h>

#include "device/backend.h"
#include "device/discovery.h"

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
    adit_opencl_scout *scout = adit_opencl_scout_start();
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    assert_null(scout);
}

static void the_child_lists_what_this_process_would(void **state)
{
    adit_opencl_scout *scout = *state;
    if (!scout)
        skip_because("there can be no child: this is not Linux, or a tool has a thread here");
    static adit_device_list theirs, ours;
    adit_error why;
    assert_true(adit_opencl_scout_report(scout, &theirs.count, theirs.at, ADIT_MAX_DEVICES, &why));
    ours.count = adit_opencl_backend.discover(ours.at, ADIT_MAX_DEVICES, &why);
    assert_int_equal(theirs.count, ours.count);
    for (size_t i = 0; i < ours.count; i++)
        assert_string_equal(theirs.at[i].name, ours.at[i].name);
}

int main(void)
{
    adit_opencl_scout *scout = adit_opencl_scout_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_is_no_child_while_another_thread_runs),
        cmocka_unit_test_prestate(the_child_lists_what_this_process_would, scout),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    adit_opencl_scout_release(scout);
    return failed;
}
