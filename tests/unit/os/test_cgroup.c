#include "support.h"

#include "folder.h"
#include "os/cgroup.h"

static void no_files_mean_no_limit(void **state)
{
    assert_true(adit_cgroup_cores(*state) > UINT32_MAX);
    put_file(*state, "proc/self/cgroup", "nonsense\n0::/\n");
    put_file(*state, "sys/fs/cgroup/cpu.max", "max 100000\n");
    put_file(*state, "sys/fs/cgroup/memory.max", "max\n");
    assert_true(adit_cgroup_cores(*state) > UINT32_MAX);
    assert_true(adit_cgroup_free_memory(*state) > UINT64_MAX / 2);
}

static void the_tightest_v2_group_counts(void **state)
{
    put_file(*state, "proc/self/cgroup", "0::/system.slice/adit.service\n");
    put_file(*state, "sys/fs/cgroup/system.slice/adit.service/cpu.max", "800000 100000\n");
    put_file(*state, "sys/fs/cgroup/system.slice/cpu.max", "175000 50000\n");
    assert_int_equal(adit_cgroup_cores(*state), 3);
    put_file(*state, "sys/fs/cgroup/cpu.max", "50000 100000\n");
    assert_int_equal(adit_cgroup_cores(*state), 1);

    put_file(*state, "sys/fs/cgroup/system.slice/memory.max", "9000\n");
    put_file(*state, "sys/fs/cgroup/system.slice/memory.current", "9500\n");
    assert_int_equal(adit_cgroup_free_memory(*state), 0);
    put_file(*state, "sys/fs/cgroup/system.slice/memory.stat", "anon 1\ninactive_file 2500\n");
    assert_int_equal(adit_cgroup_free_memory(*state), 2000);
}

/* The path is the host's, but the container sees its own group at the top. */
static void a_v1_container_is_limited_too(void **state)
{
    put_file(*state, "proc/self/cgroup",
             "5:cpuset:/other\n4:memory:/docker/f00d\n3:cpuacct,cpu:/docker/f00d\n0::/\n");
    put_file(*state, "sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
    put_file(*state, "sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    put_file(*state, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put_file(*state, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_true(adit_cgroup_cores(*state) > UINT32_MAX);
    put_file(*state, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(adit_cgroup_cores(*state), 4);

    put_file(*state, "sys/fs/cgroup/memory/memory.limit_in_bytes", "8000\n");
    put_file(*state, "sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    assert_int_equal(adit_cgroup_free_memory(*state), 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(no_files_mean_no_limit),
        IN_A_FOLDER(the_tightest_v2_group_counts),
        IN_A_FOLDER(a_v1_container_is_limited_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
