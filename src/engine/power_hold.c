#include "engine/power_hold.h"

#include <math.h>

#define MOST_GROWTH 1.1 /* in one step, so that an idle spell is not followed by a burst */

double adit_next_duty(double duty, double watts, double limit)
{
    if (!(watts > 0))
        return duty;
    return fmax(fmin(duty * fmin(sqrt(limit / watts), MOST_GROWTH), 1), ADIT_LEAST_DUTY);
}
