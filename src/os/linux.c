/* What only Linux does in this way. */
#define _GNU_SOURCE /* sched_getaffinity */
#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/cgroup.h"
#include "os/host.h"
#include "os/process.h"

/* Shared by the two processes. */
struct adit_child {
    pid_t id;
    volatile bool complete;
    max_align_t result[];
};

static bool is_only_thread(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return false;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(threads)) != NULL;)
        count += entry->d_name[0] != '.';
    closedir(threads);
    return count == 1;
}

adit_child *adit_child_start(void (*fill)(void *result), size_t size)
{
    if (!is_only_thread())
        return NULL;
    adit_child *child =
        mmap(NULL, sizeof *child + size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (child == MAP_FAILED)
        return NULL;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t parent = getpid(), id = fork();
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() == parent) {
            fill(child->result);
            child->complete = true;
        }
        _exit(EXIT_SUCCESS);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    child->id = id;
    if (id > 0)
        return child;
    munmap(child, sizeof *child + size);
    return NULL;
}

/* The exit status would not serve: it is lost if whoever started us ignores SIGCHLD. */
const void *adit_child_result(const adit_child *child)
{
    while (waitpid(child->id, NULL, 0) < 0 && errno == EINTR)
        continue;
    return child->complete ? child->result : NULL;
}

uint32_t adit_host_cores(void)
{
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t cores = adit_min(online > 0 ? (uint64_t)online : 1, adit_cgroup_cores(""));
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = adit_min(cores, (uint64_t)CPU_COUNT(&allowed));
    return (uint32_t)cores;
}
