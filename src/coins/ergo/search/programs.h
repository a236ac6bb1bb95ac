/* A device's Autolykos kernels. Each is loaded when it is first needed, since OpenCL compiles it.
 */
#ifndef ADIT_COINS_ERGO_SEARCH_PROGRAMS_H
#define ADIT_COINS_ERGO_SEARCH_PROGRAMS_H

#include "device/cpu/simd.h"
#include "device/device.h"

typedef enum adit_entry {
    ADIT_ENTRY_BUILD,
    ADIT_ENTRY_RECEIVE,
    ADIT_ENTRY_AUDIT,
    ADIT_ENTRY_READ_BACK,
    ADIT_ENTRY_BARE,
    ADIT_ENTRY_SEARCH,
    ADIT_ENTRY_COMPACT,
    ADIT_ENTRY_TEXTURED,
    ADIT_ENTRY_STEADY,
    ADIT_ENTRY_SIFT,
    ADIT_ENTRY_SIFT_PACKED,
    ADIT_ENTRY_FETCH,
    ADIT_ENTRY_FETCH_PACKED,
    ADIT_ENTRIES
} adit_entry;

/* Start with the first two members set and the rest zero. */
typedef struct adit_programs {
    adit_device *dev;
    adit_simd simd;                           /* portable on anything but the CPU */
    adit_program *loaded[ADIT_ENTRIES][2][2]; /* by `multiplier` and `split` */
} adit_programs;

/* With `multiplier`, the form that gives the multiplier some of BLAKE2b's work, where a kernel has
 * both. With `split`, the form for a table in several buffers. */
adit_kernel *adit_programs_kernel(adit_programs *programs, adit_entry entry, bool multiplier,
                                  bool split, adit_error *err);

void adit_programs_release(adit_programs *programs);

#endif
