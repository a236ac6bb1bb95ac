#include "engine/intensity.h"

#include <math.h>

#define PERIOD_SECONDS 0.1
#define LONGEST_SPELL_SECONDS 1.0 /* anything longer was a hitch, and earns no more rest */

bool adit_duty_allows(adit_duty *duty, double now, bool drained)
{
    if (duty->percent >= 100)
        return true;
    if (now < duty->rest_until)
        return false;
    if (duty->spell_from == 0)
        duty->spell_from = now;

    const double share = duty->percent / 100.0;
    const double worked = fmin(now - duty->spell_from, LONGEST_SPELL_SECONDS);
    if (worked < share * PERIOD_SECONDS)
        return true;
    if (drained) {
        duty->rest_until = now + worked * (1 - share) / share;
        duty->spell_from = 0;
    }
    return false;
}
