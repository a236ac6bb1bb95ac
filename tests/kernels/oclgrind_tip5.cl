/* Spares Oclgrind the arithmetic of the threads that have no guess, which is most of a group.
 * They still fill the group's memory, and come to every barrier. */
#include "device/kernel/dialect.h"

#undef UNROLL
#define UNROLL if (LOCAL_ID < 4)
