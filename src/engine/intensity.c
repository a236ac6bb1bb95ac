#include "engine/intensity.h"

#include <math.h>

#define PERIOD_SECONDS 0.1
#define LONGEST_SPELL_SECONDS 1.0 /* anything longer was a hitch, and earns no more rest */

bool adit_intensity_allows(adit_intensity *intensity, double now, bool drained)
{
    if (intensity->percent >= 100)
        return true;
    if (now < intensity->rest_until)
        return false;
    if (intensity->spell_from == 0)
        intensity->spell_from = now;

    const double share = intensity->percent / 100.0;
    const double worked = fmin(now - intensity->spell_from, LONGEST_SPELL_SECONDS);
    if (worked < share * PERIOD_SECONDS)
        return true;
    if (drained) {
        intensity->rest_until = now + worked * (1 - share) / share;
        intensity->spell_from = 0;
    }
    return false;
}
