/* What every unit test includes: cmocka, with the headers that it expects first. */
#ifndef ADIT_TESTS_SUPPORT_H
#define ADIT_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

/* Skips the running test and says why. */
void skip_because(const char *reason);

/* The known answers in tests/fixtures for "ergo" or "neptune". The caller owns them. */
json_t *load_answers(const char *coin);

/* The next number of a seeded sequence (SplitMix64). */
uint64_t next_random(uint64_t *state);

#endif
