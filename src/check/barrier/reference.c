#include "check/barrier/reference.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    N = ADIT_BARRIER_ELEMENTS
};

typedef adit_barrier_element element;

typedef struct turns {
    double cos[N], sin[N];
} turns;

static void scatter(element *slots, const element *z, uint32_t step, uint32_t offset)
{
    for (uint32_t n = 0; n < N; n++)
        slots[(step * n + offset) % N] = z[n];
}

static void stage(element *z, const turns *e, uint32_t g, uint32_t s)
{
    element slots[N];
    scatter(slots, z, 37, 7 + 11 * s);
    for (uint32_t n = 0; n < N; n++) {
        const element v = slots[(73 * n + 19 + 17 * s) % N];
        const uint32_t q = (n + 13 * s) % N, fifth = n / 25;
        const uint32_t m = (v.exact + 3 * z[n].exact + q) * 0x85ebca6bU;
        const double re = v.re + z[n].re, im = v.im + z[n].im;
        z[n] = (element){re * e->cos[q] - im * e->sin[q] + 0.01 * s,
                         re * e->sin[q] + im * e->cos[q] + 0.005 * fifth, m ^ m >> 15};
    }
    scatter(slots, z, 51, 3 + 23 * s);
    for (uint32_t n = 0; n < N; n++) {
        const element v = slots[(99 * n + 41 + 5 * s) % N];
        const uint32_t q = (g + 3 * n + 7 * s) % N;
        const uint32_t m = (v.exact + 5 * z[n].exact + q) * 0xc2b2ae35U;
        z[n] =
            (element){v.re * e->cos[q] + v.im * e->sin[q] + 0.5 * z[n].re + 0.001 * g,
                      v.im * e->cos[q] - v.re * e->sin[q] + 0.5 * z[n].im + 0.002 * s, m ^ m >> 13};
    }
}

static void evaluate(adit_barrier_group *group, const turns *e, uint32_t g)
{
    element *z = group->at;
    for (uint32_t n = 0; n < N; n++)
        z[n] = (element){0.001 * ((131 * g + 17 * n) % 1024),
                         0.001 * ((197 * g + 29 * n + 7) % 1024), (N * g + n + 1) * 0x9e3779b1U};
    for (uint32_t s = 0; s < 8; s++)
        stage(z, e, g, s);

    double largest = 0;
    for (uint32_t n = 0; n < N; n++)
        largest = fmax(largest, fmax(fabs(z[n].re), fabs(z[n].im)));
    group->tolerance = fmax(ADIT_BARRIER_ABSOLUTE, ADIT_BARRIER_RELATIVE * largest);
}

void adit_barrier_reference(adit_barrier_group *groups, uint32_t first, uint32_t count)
{
    turns e;
    for (uint32_t q = 0; q < N; q++) {
        e.cos[q] = cos(q * 0.0502654824);
        e.sin[q] = sin(q * 0.0502654824);
    }
    for (uint32_t i = 0; i < count; i++)
        evaluate(&groups[i], &e, first + i);
}

/* Unlike fmax(), this keeps a NAN. */
static double worse(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

void adit_barrier_compare(adit_barrier_tally *tally, const adit_barrier_group *group, uint32_t g,
                          const float *floats, const uint32_t *integers)
{
    for (size_t n = 0; n < N; n++) {
        const element expected = group->at[n];
        const element actual = {floats[2 * n], floats[2 * n + 1], integers[n]};
        const double error = worse(fabs(actual.re - expected.re), fabs(actual.im - expected.im));
        const bool float_right = error <= group->tolerance; /* false for a NAN */
        const bool integer_right = actual.exact == expected.exact;
        tally->largest_error = worse(tally->largest_error, error);
        tally->wrong_floats += !float_right;
        tally->wrong_integers += !integer_right;
        if (!(float_right && integer_right) && tally->wrong++ == 0) {
            tally->first_position = (uint64_t)g * N + n;
            tally->expected = expected;
            tally->actual = actual;
        }
    }
}
