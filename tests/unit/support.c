#include "support.h"

#include <stdio.h>

void skip_because(const char *reason)
{
    print_message("skipped: %s\n", reason);
    skip();
}

json_t *load_answers(const char *coin)
{
    char path[100];
    snprintf(path, sizeof path, "tests/fixtures/%s-answers.json", coin);
    json_t *answers = json_load_file(path, 0, NULL);
    assert_non_null(answers);
    return answers;
}

uint64_t next_random(uint64_t *state)
{
    uint64_t x = *state += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}
