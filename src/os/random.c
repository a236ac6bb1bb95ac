#include "os/random.h"

#include <unistd.h>

#include "os/clock.h"

uint64_t adit_random(void)
{
    uint64_t value;
    if (getentropy(&value, sizeof value) == 0)
        return value;
    return adit_mix((uint64_t)(adit_now() * 1e9) ^ adit_mix(adit_unix_ms() + (uint64_t)getpid()));
}
