/* What only macOS does in this way. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/dynlib.h"
#include "os/files.h"
#include "os/host.h"
#include "os/process.h"
#include "os/random.h"

#define FRAMEWORK(name) "/System/Library/Frameworks/" name ".framework/" name

/* Every path is absolute, since the loader would look for a bare name in the working folder. */
const adit_host_names adit_host = {
    .cuda = "/usr/lib/libcuda.dylib",
    .nvml = "/usr/lib/libnvidia-ml.dylib",
    .opencl = FRAMEWORK("OpenCL"),
#ifdef __aarch64__ /* an Intel Mac may have several GPUs, and shares no memory with most */
    .objc = "/usr/lib/libobjc.A.dylib",
    .metal = FRAMEWORK("Metal"),
#endif
    .cusparselt = {"/usr/lib/libcusparseLt.0.dylib", "/usr/lib/libcusparseLt.dylib"},
    .cublas = {"/usr/lib/libcublas.", ".dylib"},
    .pci_devices = "/var/empty",
    .authorities = {"/opt/homebrew/etc/ca-certificates/cert.pem", "/etc/ssl/cert.pem"},
};

/* Of 32 or 64 bits, little-endian; 0 if unknown. */
static uint64_t number_of(const char *name)
{
    uint64_t number = 0;
    size_t size = sizeof number;
    return sysctlbyname(name, &number, &size, NULL, 0) == 0 ? number : 0;
}

static void describe(char *text, size_t size, const char *prefix, const char *name)
{
    char value[128] = "";
    size_t room = sizeof value - 1;
    sysctlbyname(name, value, &room, NULL, 0);
    snprintf(text, size, "%s%s", prefix, value);
}

void adit_host_distribution(char *name, size_t size)
{
    describe(name, size, "macOS ", "kern.osproductversion");
}

void adit_host_processor(char *name, size_t size)
{
    describe(name, size, "", "machdep.cpu.brand_string");
}

uint32_t adit_host_cores(void)
{
    return (uint32_t)adit_max(number_of("hw.logicalcpu"), 1);
}

uint64_t adit_host_memory(void)
{
    return number_of("hw.memsize");
}

/* The level is the percentage that could be had without swapping. */
uint64_t adit_host_free_memory(void)
{
    const uint64_t level = number_of("kern.memorystatus_level");
    return adit_host_memory() / 100 * (level > 0 && level <= 100 ? level : 50);
}

/* Work on the GPU does not keep a Mac awake. The assertion ends with the process. */
void adit_process_stay_awake(void)
{
    enum {
        UTF_8 = 0x08000100, /* kCFStringEncodingUTF8 */
        ON = 255            /* kIOPMAssertionLevelOn */
    };
    const void *(*string)(const void *allocator, const char *text, uint32_t encoding);
    int32_t (*hold)(const void *type, uint32_t level, const void *name, uint32_t *id);
    const adit_symbol of_string = {"CFStringCreateWithCString", 0, false};
    const adit_symbol of_hold = {"IOPMAssertionCreateWithName", 0, false};
    adit_error ignored;
    uint32_t id;
    if (adit_dynlib_load((void *)&string, FRAMEWORK("CoreFoundation"), &of_string, 1, &ignored) &&
        adit_dynlib_load((void *)&hold, FRAMEWORK("IOKit"), &of_hold, 1, &ignored))
        hold(string(NULL, "PreventUserIdleSystemSleep", UTF_8), ON,
             string(NULL, "adit is mining", UTF_8), &id);
}

/* Apple's frameworks cannot be used after a fork. */
adit_child *adit_child_start(void (*fill)(void *result), size_t size)
{
    (void)fill, (void)size;
    return NULL;
}

const void *adit_child_result(const adit_child *child)
{
    (void)child;
    return NULL;
}

/* Other users' sockets are hidden, so a port is a stranger's unless lsof finds it to be ours. */
bool adit_port_is_a_strangers(uint16_t port, const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return false;
    char command[128];
    snprintf(command, sizeof command, "/usr/sbin/lsof -t -n -a -iTCP:%u -sTCP:LISTEN -u 0,%u,%u",
             (unsigned)port, (unsigned)about.st_uid, (unsigned)geteuid());
    FILE *listeners = popen(command, "r"); /* NOLINT(cert-env33-c): it holds only numbers */
    const bool ours = listeners && fgetc(listeners) != EOF;
    if (listeners)
        pclose(listeners);
    return !ours;
}

uint64_t adit_random(void)
{
    uint64_t value;
    arc4random_buf(&value, sizeof value);
    return value;
}

void adit_cond_init(pthread_cond_t *cond)
{
    pthread_cond_init(cond, NULL);
}

bool adit_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, double deadline)
{
    const double left = deadline - adit_now();
    const struct timespec span = adit_timespec(left);
    return left > 0 && pthread_cond_timedwait_relative_np(cond, lock, &span) == 0;
}
