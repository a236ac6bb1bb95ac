/* Holds a card to a power limit that it would not take, by choosing how much of the time it works.
 */
#ifndef ADIT_ENGINE_POWER_HOLD_H
#define ADIT_ENGINE_POWER_HOLD_H

#define ADIT_LEAST_DUTY 0.02

/* The next share of the time, from the present one and a reading, which may be NAN. It goes down
 * faster than up, and only part of the way, since readings lag. */
double adit_next_duty(double duty, double watts, double limit);

#endif
