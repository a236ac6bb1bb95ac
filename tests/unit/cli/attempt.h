/* Makes a plan from a command line and a config file, or says why there is none. */
#ifndef ADIT_TESTS_ATTEMPT_H
#define ADIT_TESTS_ATTEMPT_H

#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/settings/plan.h"

typedef struct attempt {
    char words[2000];
    char *argv[100];
    char config[40];
    adit_arguments arguments;
    adit_mining_plan *plan;
    adit_error err;
} attempt;

static inline void forget(attempt *a)
{
    adit_plan_release(a->plan);
    adit_values_release(&a->arguments.values);
    if (*a->config)
        unlink(a->config);
    memset(a, 0, sizeof *a);
}

static inline int set_up(void **state)
{
    *state = calloc(1, sizeof(attempt));
    return *state == NULL;
}

static inline int tear_down(void **state)
{
    forget(*state);
    free(*state);
    return 0;
}

/* Makes a plan from words with spaces between them, and a file's text, which may be NULL. */
static inline bool try_plan(attempt *a, const char *config, const char *flags)
{
    forget(a);
    if (config) {
        snprintf(a->config, sizeof a->config, "/tmp/adit-config-XXXXXX");
        const int fd = mkstemp(a->config);
        assert_int_equal(write(fd, config, strlen(config)), strlen(config));
        close(fd);
    }
    snprintf(a->words, sizeof a->words, "adit %s%s %s", config ? "-c " : "", a->config, flags);
    int argc = 0;
    char *rest = NULL;
    for (char *word = strtok_r(a->words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        a->argv[argc++] = word;
    if (adit_arguments_parse(&a->arguments, argc, a->argv, &a->err))
        a->plan = adit_plan_make(&a->arguments, &a->err);
    return a->plan != NULL;
}

static inline const adit_mining_plan *plan_of(attempt *a, const char *config, const char *flags)
{
    if (!try_plan(a, config, flags))
        fail_msg("%s: %s", flags, a->err.message);
    return a->plan;
}

static inline void assert_refused(attempt *a, const char *config, const char *flags,
                                  const char *expected)
{
    if (try_plan(a, config, flags))
        fail_msg("accepted: %s %s", config ? config : "", flags);
    assert_int_equal(a->err.code, ADIT_E_INPUT);
    if (!strstr(a->err.message, expected) || strstr(a->err.message, "hunter2"))
        fail_msg("%s %s\nexpected: %s\n     got: %s", config ? config : "", flags, expected,
                 a->err.message);
}

#endif
