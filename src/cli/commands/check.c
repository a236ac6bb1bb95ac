/* `adit check`. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "check/check.h"
#include "cli/commands/commands.h"
#include "cli/settings/choices.h"

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

/* The first signal ends the checks with their report; a second ends the process at once. */
static void *await_signals(void *interrupted)
{
    const sigset_t signals = stop_signals();
    int number;
    for (int count = 0; count < 2; count++) {
        sigwait(&signals, &number);
        atomic_store((atomic_bool *)interrupted, true);
    }
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    raise(number);
    return NULL;
}

/* Call it before a driver starts threads, so that they block the signals too. The flag lasts as
 * long as the process, as the thread of a hung device may. */
static const atomic_bool *watch_for_signals(adit_error *err)
{
    atomic_bool *interrupted = adit_alloc(sizeof *interrupted, err);
    if (!interrupted)
        return NULL;
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    pthread_t thread;
    const int failure = pthread_create(&thread, NULL, await_signals, interrupted);
    if (failure) {
        free(interrupted);
        adit_error_set(err, ADIT_E_SYSTEM, "cannot start a thread: %s; raise `ulimit -u`",
                       strerror(failure));
        return NULL;
    }
    pthread_detach(thread);
    return interrupted;
}

bool adit_command_check(const adit_arguments *arguments, const adit_opencl_scout *scout,
                        adit_error *err)
{
    const adit_value *of = arguments->values.of;
    const adit_check_settings settings = {
        .only = of[ADIT_OPT_ONLY].text,
        .json = adit_value_is_on(&of[ADIT_OPT_JSON]),
        .duration = of[ADIT_OPT_DURATION].number,
        .memory_limit = (uint64_t)of[ADIT_OPT_MEMORY_LIMIT].number * ADIT_MIB,
        .groups = (uint32_t)of[ADIT_OPT_GROUPS].number,
        .runs = (uint32_t)of[ADIT_OPT_RUNS].number,
        .artifacts = of[ADIT_OPT_ARTIFACTS].text,
        .sparse_library = of[ADIT_OPT_CUSPARSELT].text,
        .stop = watch_for_signals(err),
    };
    adit_device_list devices;
    return settings.stop && adit_choose_devices(&devices, scout, of, err) &&
           adit_check(&settings, &devices, err);
}
