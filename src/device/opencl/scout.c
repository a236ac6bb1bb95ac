#define _GNU_SOURCE /* MAP_ANONYMOUS */
#include "device/opencl/scout.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "device/backend.h"
#include "device/discovery.h"

/* Shared by the two processes. */
struct adit_opencl_scout {
    pid_t child;
    adit_device_list list;
    adit_error why;
    volatile bool complete;
};

/* Only Linux says. That also keeps the child from Apple, whose frameworks fail after fork(). */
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

static _Noreturn void be_the_child(adit_opencl_scout *scout, pid_t parent)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() == parent) {
        scout->list.count =
            adit_opencl_backend.discover(scout->list.at, ADIT_MAX_DEVICES, &scout->why);
        scout->complete = true;
    }
    _exit(EXIT_SUCCESS);
}

/* Signals are the parent's to answer: the child blocks them all, and ends when the parent does. */
static pid_t start_child(adit_opencl_scout *scout)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0)
        be_the_child(scout, parent);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return child;
}

adit_opencl_scout *adit_opencl_scout_start(void)
{
    if (!is_only_thread())
        return NULL;
    adit_opencl_scout *scout =
        mmap(NULL, sizeof *scout, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (scout == MAP_FAILED)
        return NULL;
    scout->child = start_child(scout);
    if (scout->child > 0)
        return scout;
    munmap(scout, sizeof *scout);
    return NULL;
}

/* The exit status would not serve: it is lost if whoever started us ignores SIGCHLD. */
bool adit_opencl_scout_report(const adit_opencl_scout *scout, size_t *found,
                              adit_device_info *infos, size_t room, adit_error *why)
{
    while (waitpid(scout->child, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (!scout->complete)
        return false;
    *found = adit_min(scout->list.count, room);
    memcpy(infos, scout->list.at, *found * sizeof *infos);
    *why = scout->why;
    return true;
}

/* It does not wait for the child's end, which a stuck driver could put off for ever. */
void adit_opencl_scout_release(adit_opencl_scout *scout)
{
    if (!scout)
        return;
    if (!scout->complete && waitpid(scout->child, NULL, WNOHANG) == 0)
        kill(scout->child, SIGKILL);
    munmap(scout, sizeof *scout);
}
