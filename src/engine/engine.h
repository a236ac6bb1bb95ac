/* Mines: drives every device on a thread of its own, hands out nonces, confirms claims on the CPU
 * and keeps the accounts. It also looks after the rig: the watchdog, heat limits, and systemd's
 * notifications when NOTIFY_SOCKET is set.
 *
 * Call these functions on the event loop's thread, in this order: open, host and attach for each
 * coin, run the loop, stop, close. The engine's threads take no signals. */
#ifndef ADIT_ENGINE_ENGINE_H
#define ADIT_ENGINE_ENGINE_H

#include "engine/settings.h"

typedef struct adit_engine adit_engine;

/* Copies `devices` and `settings`, and starts the devices without waiting for them. */
adit_engine *adit_engine_open(struct event_base *loop, adit_log *log,
                              const adit_device_list *devices, const adit_engine_settings *settings,
                              adit_error *err);

/* What to build the source of settings.coins[coin] on. */
adit_source_host adit_engine_host(adit_engine *engine, size_t coin);

/* Takes over that source, and closes it on stopping. An earlier one is closed now; the devices keep
 * their tables. */
void adit_engine_attach(adit_engine *engine, size_t coin, adit_source *source);

/* Rests one device, by its place in the list, or ADIT_WHOLE_RIG, or lets it work again. It keeps
 * its table, and the sources stay connected. `by` is for the log. */
void adit_engine_pause(adit_engine *engine, size_t device, bool paused, const char *by);

/* How many found blocks their nodes have yet to take or refuse. */
size_t adit_engine_blocks_waiting(const adit_engine *engine);

/* Valid until the engine is closed. */
void adit_engine_snapshot(adit_engine *engine, adit_snapshot *snapshot);

/* When mining cannot go on, the engine breaks the loop, and this says why; until then it is NULL.
 * The caller reports it. */
const adit_error *adit_engine_failure(const adit_engine *engine);

/* The engine also breaks the loop when a card needs a new process, and no found block waits (or one
 * has for ten minutes). The caller then stops it, and gives its legacy to the engine in that
 * process. */
bool adit_engine_wants_restart(const adit_engine *engine);
void adit_engine_bequeath(const adit_engine *engine, adit_legacy *legacy);

/* Stops the devices, submits their last solutions and closes the sources, all within 0.7 s, or
 * 10 s while a block waits for its node. It runs the loop while verdicts are owed, so do not call
 * it from inside the loop.
 *
 * Returns false if a thread had to be left inside a driver. That thread may yet write to the log,
 * so the caller must then flush the log but not free it, and leave with _exit(). */
bool adit_engine_stop(adit_engine *engine);

/* Ends the stop's wait for blocks, or forgoes it. This may be called from inside the loop. */
void adit_engine_hurry(adit_engine *engine);

/* Stops first if need be. Accepts NULL. */
void adit_engine_close(adit_engine *engine);

#endif
