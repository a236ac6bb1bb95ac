#include "base/assert.h"

#include <stdio.h>
#include <stdlib.h>

void adit_assertion_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "adit: %s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}
