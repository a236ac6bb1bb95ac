/* What barrier.cl must compute, in double precision and with no threads, and how a run is held
 * to it. */
#ifndef ADIT_CHECK_BARRIER_REFERENCE_H
#define ADIT_CHECK_BARRIER_REFERENCE_H

#include <stdint.h>

enum {
    ADIT_BARRIER_ELEMENTS = 125 /* a group */
};

/* A part is right within the larger of these: absolute, and relative to its group's largest. */
#define ADIT_BARRIER_ABSOLUTE 0.001
#define ADIT_BARRIER_RELATIVE 0.00001

typedef struct adit_barrier_element {
    double re, im;
    uint32_t exact;
} adit_barrier_element;

typedef struct adit_barrier_group {
    adit_barrier_element at[ADIT_BARRIER_ELEMENTS];
    double tolerance;
} adit_barrier_group;

/* How one run compares. It starts zeroed. */
typedef struct adit_barrier_tally {
    uint64_t wrong, wrong_floats, wrong_integers; /* elements: in either lane, and in each */
    double largest_error;                         /* NAN once any part was */
    uint64_t first_position;                      /* of the first wrong element, and then: */
    adit_barrier_element expected, actual;
} adit_barrier_tally;

void adit_barrier_reference(adit_barrier_group *groups, uint32_t first, uint32_t count);

/* Adds the device's output for group number `g`: 125 pairs of floats and 125 integers. */
void adit_barrier_compare(adit_barrier_tally *tally, const adit_barrier_group *group, uint32_t g,
                          const float *floats, const uint32_t *integers);

#endif
