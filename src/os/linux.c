/* What only Linux does in this way. */
#define _GNU_SOURCE /* sched_getaffinity */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "os/cgroup.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/host.h"
#include "os/process.h"
#include "os/random.h"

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

/* Only a desktop would put the machine to sleep; its owner has systemd-inhibit. */
void adit_process_stay_awake(void)
{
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

/* Finds the first line of a file that begins with `key`, and copies what follows the key. */
static bool read_field(char *value, size_t size, const char *path, const char *key)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char line[512];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (found) {
        line[strcspn(line, "\n")] = '\0';
        const char *rest = line + strlen(key);
        adit_text_clean(value, size, rest + strspn(rest, " \t:"));
    }
    return found;
}

static bool read_number(uint64_t *number, const char *path, const char *key)
{
    char text[32];
    if (!read_field(text, sizeof text, path, key) || !isdigit((unsigned char)text[0]))
        return false;
    *number = strtoull(text, NULL, 10);
    return true;
}

void adit_host_processor(char *name, size_t size)
{
    if (!read_field(name, size, "/proc/cpuinfo", "model name"))
        snprintf(name, size, "CPU");
}

uint64_t adit_host_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t adit_host_free_memory(void)
{
    uint64_t kib;
    const bool known = read_number(&kib, "/proc/meminfo", "MemAvailable");
    return adit_min(known ? kib * 1024 : adit_host_memory() / 2, adit_cgroup_free_memory(""));
}

/* The columns of /proc/net/tcp: "0: 0100007F:2647 00000000:0000 0A 0:0 0:0 0 UID ..." */
static bool is_strangers_listener(char *line, uint16_t port, uid_t owner)
{
    char *columns[8], *rest = NULL;
    for (size_t i = 0; i < ADIT_COUNT(columns); i++)
        if (!(columns[i] = strtok_r(i ? NULL : line, " ", &rest)))
            return false;
    const char *colon = strchr(columns[1], ':');
    const unsigned long user = strtoul(columns[7], NULL, 10);
    return colon && strtoul(colon + 1, NULL, 16) == port && strcmp(columns[3], "0A") == 0 &&
           user != 0 && user != owner && user != geteuid();
}

bool adit_port_is_a_strangers(uint16_t port, const char *path)
{
    static const char *const tables[] = {"/proc/self/net/tcp", "/proc/self/net/tcp6"};
    struct stat about = {0};
    bool found = false;
    for (size_t i = 0; i < ADIT_COUNT(tables) && stat(path, &about) == 0; i++) {
        FILE *table = fopen(tables[i], "re");
        for (char line[256]; table && fgets(line, sizeof line, table);)
            found |= is_strangers_listener(line, port, about.st_uid);
        if (table)
            fclose(table);
    }
    return found;
}

const adit_host_names adit_host = {
    .cuda = "libcuda.so.1",
    .nvml = "libnvidia-ml.so.1",
    .opencl = "libOpenCL.so.1",
    .cusparselt = {"libcusparseLt.so.0", "libcusparseLt.so"},
    .cublas = {"libcublas.so.", ""},
    .pci_devices = "/sys/bus/pci/devices",
    .boot_id = "/proc/sys/kernel/random/boot_id",
    .authorities =
        {
            "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, HiveOS, Arch, Gentoo */
            "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora, RHEL */
            "/etc/pki/tls/certs/ca-bundle.crt",                  /* older RHEL */
            "/etc/ssl/ca-bundle.pem",                            /* SUSE */
            "/etc/ssl/cert.pem",                                 /* Alpine */
        },
};

void adit_host_distribution(char *name, size_t size)
{
    *name = '\0';
    if (read_field(name, size, "/etc/os-release", "PRETTY_NAME=") && *name == '"')
        memmove(name, name + 1, strlen(name));
    name[strcspn(name, "\"")] = '\0';
}

/* Old versions of glibc have no function for this call. */
uint64_t adit_random(void)
{
    uint64_t value;
    if (syscall(SYS_getrandom, &value, sizeof value, 0) == sizeof value)
        return value;
    perror("adit: getrandom, which came with Linux 3.17");
    abort();
}

void adit_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

bool adit_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, double deadline)
{
    const struct timespec until = adit_timespec(deadline);
    return pthread_cond_timedwait(cond, lock, &until) == 0;
}
