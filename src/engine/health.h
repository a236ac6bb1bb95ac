/* The one judgement of whether the rig earns, which every report repeats: is each card hashing, and
 * is each coin's source sound by source/health.h? It reads a snapshot, and no clock. */
#ifndef ADIT_ENGINE_HEALTH_H
#define ADIT_ENGINE_HEALTH_H

#include "engine/snapshot.h"
#include "source/health.h"

/* Judges a coin by the source that it is mined for. `arrears` starts healthy, and keeps a cause
 * that no change of connection or pool can clear; the caller clears it on an accepted share. */
adit_health adit_judge_coin(adit_health *arrears, const adit_source_status *sources, size_t count);

/* The gravest cause among the snapshot's coins and devices, whose own facts are filled in. */
adit_health adit_judge_rig(const adit_snapshot *snapshot);

#endif
