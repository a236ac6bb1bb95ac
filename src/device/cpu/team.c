#include "device/cpu/team.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "os/process.h"

struct adit_team {
    pthread_mutex_t lock;
    pthread_cond_t begun, ended;
    bool open; /* a task is under way, and members may join it */
    bool disbanding;
    uint64_t task;    /* counts tasks, so that a member joins each only once */
    unsigned working; /* members inside the task */

    /* Written only while nobody is working. */
    adit_cpu_function *function;
    void *const *args;
    uint64_t count;
    uint32_t chunk;
    _Atomic uint64_t next;

    unsigned member_count;
    pthread_t members[];
};

static void work(adit_team *team)
{
    for (;;) {
        const uint64_t first = atomic_fetch_add(&team->next, team->chunk);
        if (first >= team->count)
            return;
        team->function(team->args, first, adit_min(team->chunk, team->count - first));
    }
}

static void *serve(void *argument)
{
    adit_team *team = argument;
    uint64_t joined = 0;
    pthread_mutex_lock(&team->lock);
    while (!team->disbanding) {
        if (!team->open || joined == team->task) {
            pthread_cond_wait(&team->begun, &team->lock);
            continue;
        }
        joined = team->task;
        team->working++;
        pthread_mutex_unlock(&team->lock);
        work(team);
        pthread_mutex_lock(&team->lock);
        if (--team->working == 0)
            pthread_cond_signal(&team->ended);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

adit_team *adit_team_create(unsigned threads, adit_error *err)
{
    adit_team *team = adit_alloc(sizeof *team + threads * sizeof(pthread_t), err);
    if (!team)
        return NULL;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->begun, NULL);
    pthread_cond_init(&team->ended, NULL);
    for (; team->member_count + 1 < threads; team->member_count++) {
        const int failure = adit_thread_start(&team->members[team->member_count], serve, team);
        if (failure) {
            adit_error_set(err, ADIT_E_SYSTEM, "cannot start %u threads (%s); lower --threads",
                           threads, strerror(failure));
            adit_team_release(team);
            return NULL;
        }
    }
    return team;
}

void adit_team_release(adit_team *team)
{
    pthread_mutex_lock(&team->lock);
    team->disbanding = true;
    pthread_cond_broadcast(&team->begun);
    pthread_mutex_unlock(&team->lock);
    for (unsigned i = 0; i < team->member_count; i++)
        pthread_join(team->members[i], NULL);
    pthread_cond_destroy(&team->begun);
    pthread_cond_destroy(&team->ended);
    pthread_mutex_destroy(&team->lock);
    free(team);
}

void adit_team_run(adit_team *team, adit_cpu_function *function, void *const *args, uint64_t count,
                   uint32_t chunk)
{
    pthread_mutex_lock(&team->lock);
    team->function = function;
    team->args = args;
    team->count = count;
    team->chunk = chunk;
    atomic_store(&team->next, 0);
    team->task++;
    team->open = true;
    pthread_cond_broadcast(&team->begun);
    pthread_mutex_unlock(&team->lock);

    work(team);

    pthread_mutex_lock(&team->lock);
    team->open = false; /* a member that wakes late is not waited for */
    while (team->working > 0)
        pthread_cond_wait(&team->ended, &team->lock);
    pthread_mutex_unlock(&team->lock);
}
