/* Keeps to --intensity: each short spell of work is followed by a rest in proportion to it. */
#ifndef ADIT_ENGINE_INTENSITY_H
#define ADIT_ENGINE_INTENSITY_H

#include <stdbool.h>

/* Starts zeroed, but for the percentage. */
typedef struct adit_intensity {
    unsigned percent;  /* 1 to 100 */
    double spell_from; /* 0 between spells */
    double rest_until;
} adit_intensity;

/* Whether more work may start. `drained` says that all work started so far has finished. */
bool adit_intensity_allows(adit_intensity *intensity, double now, bool drained);

#endif
