/* Windows' side of host.h, clock.h, random.h and notify.h. */
#include "os/windows.h"

#include <bcrypt.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/notify.h"
#include "os/random.h"

#define VERSION_KEY "SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion"
#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION /* MinGW's headers before version 11 */
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

const adit_host_names adit_host = {
    .cuda = "nvcuda.dll",
    .nvml = "nvml.dll",
    .opencl = "OpenCL.dll",
    .cusparselt = {"cusparseLt.dll", "cusparseLt.dll"},
    .cublas = {"cublas64_", ".dll"},
    .pci_devices = "?", /* no name may have this in it */
};

static bool read_registry(char *value, size_t size, const char *key, const char *name)
{
    char text[256] = "";
    RegGetValueA(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, NULL, text, &(DWORD){sizeof text});
    adit_trim(adit_text_clean(value, size, text));
    return *value != '\0';
}

/* Windows 11 gives its name as Windows 10 here; its builds begin at 22000. */
void adit_host_distribution(char *name, size_t size)
{
    char build[16];
    read_registry(name, size, VERSION_KEY, "ProductName");
    read_registry(build, sizeof build, VERSION_KEY, "CurrentBuildNumber");
    char *ten = strstr(name, "Windows 10");
    if (ten && strtoul(build, NULL, 10) >= 22000)
        ten[strlen("Windows 1")] = '1';
}

void adit_host_name(char *name, size_t size)
{
    DWORD room = (DWORD)size;
    if (!GetComputerNameExA(ComputerNameDnsHostname, name, &room))
        *name = '\0';
}

void adit_host_kernel(char *name, char *architecture, size_t size)
{
    char build[16];
    *name = '\0';
    if (read_registry(build, sizeof build, VERSION_KEY, "CurrentBuildNumber"))
        snprintf(name, size, "Windows build %s", build);
    snprintf(architecture, size, "x86_64");
}

void adit_host_processor(char *name, size_t size)
{
    if (!read_registry(name, size, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                       "ProcessorNameString"))
        snprintf(name, size, "CPU");
}

/* A process that spans several groups of 64 processors has no mask. */
uint32_t adit_host_cores(void)
{
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (uint32_t)__builtin_popcountll(allowed)
                   : (uint32_t)adit_max(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

static MEMORYSTATUSEX memory_status(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status;
}

uint64_t adit_host_memory(void)
{
    return memory_status().ullTotalPhys;
}

/* Windows promises no more than it can back, and a card's memory counts against that too. */
uint64_t adit_host_free_memory(void)
{
    const MEMORYSTATUSEX status = memory_status();
    return adit_min(status.ullAvailPhys, status.ullAvailPageFile);
}

/* Large pages take a right that no account has by default. */
void *adit_host_allocate(size_t size)
{
    return VirtualAlloc(NULL, adit_max(size, 1), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void adit_host_release(void *memory)
{
    if (memory)
        VirtualFree(memory, 0, MEM_RELEASE);
}

uint64_t adit_random(void)
{
    uint64_t value;
    if (BCryptGenRandom(NULL, (UCHAR *)&value, sizeof value, BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0)
        abort();
    return value;
}

/* Sleep() would round up to a tick of 16 ms, in which a card could run out of work. */
void adit_sleep(double seconds)
{
    if (seconds <= 0)
        return;
    HANDLE timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    const LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(seconds * 1e7)};
    SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE);
    WaitForSingleObject(timer, INFINITE);
    CloseHandle(timer);
}

void adit_cond_init(pthread_cond_t *cond)
{
    pthread_cond_init(cond, NULL);
}

/* The wait is counted in ticks, and so may end a little early. */
bool adit_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, double deadline)
{
    const double left = deadline - adit_now();
    const struct timespec span = adit_timespec(left + 1e-3);
    return left > 0 &&
           (pthread_cond_timedwait_relative_np(cond, lock, &span) == 0 || adit_now() < deadline);
}

/* Windows has no systemd. */
adit_notifier adit_notifier_open(void)
{
    return (adit_notifier){.socket = -1};
}

void adit_notifier_close(adit_notifier *notifier)
{
    (void)notifier;
}

void adit_notify(const adit_notifier *notifier, const char *format, ...)
{
    (void)notifier, (void)format;
}
