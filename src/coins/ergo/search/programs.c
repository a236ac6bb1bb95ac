#include "coins/ergo/search/programs.h"

#include "coins/ergo/search/cpu.h"
#include "coins/ergo/search/table.h"

extern const adit_image adit_image_autolykos_build, adit_image_autolykos_build_mul,
    adit_image_autolykos_copy, adit_image_autolykos_read_back, adit_image_autolykos_bare,
    adit_image_autolykos_search, adit_image_autolykos_search_mul, adit_image_autolykos_compact,
    adit_image_autolykos_compact_mul, adit_image_autolykos_textured, adit_image_autolykos_steady,
    adit_image_autolykos_sift, adit_image_autolykos_sift_packed,
    adit_image_autolykos_sift_packed_mul, adit_image_autolykos_fetch,
    adit_image_autolykos_fetch_packed, adit_image_autolykos_fetch_packed_mul;

#define IMAGE(name) &adit_image_autolykos_##name

static const struct {
    const char *kernel;
    const adit_image *images[2];
    adit_entry program; /* the entry whose program it is in */
} entries[ADIT_ENTRIES] = {
    {"build", {IMAGE(build), IMAGE(build_mul)}, ADIT_ENTRY_BUILD},
    {"receive", {IMAGE(copy)}, ADIT_ENTRY_RECEIVE},
    {"audit", {IMAGE(copy)}, ADIT_ENTRY_RECEIVE},
    {"read_back", {IMAGE(read_back)}, ADIT_ENTRY_READ_BACK},
    {"bare", {IMAGE(bare)}, ADIT_ENTRY_BARE},
    {"search", {IMAGE(search), IMAGE(search_mul)}, ADIT_ENTRY_SEARCH},
    {"search", {IMAGE(compact), IMAGE(compact_mul)}, ADIT_ENTRY_COMPACT},
    {"search", {IMAGE(textured)}, ADIT_ENTRY_TEXTURED},
    {"search", {IMAGE(steady)}, ADIT_ENTRY_STEADY},
    {"sift", {IMAGE(sift)}, ADIT_ENTRY_SIFT},
    {"sift", {IMAGE(sift_packed), IMAGE(sift_packed_mul)}, ADIT_ENTRY_SIFT_PACKED},
    {"fetch", {IMAGE(fetch)}, ADIT_ENTRY_FETCH},
    {"fetch", {IMAGE(fetch_packed), IMAGE(fetch_packed_mul)}, ADIT_ENTRY_FETCH_PACKED},
};

adit_kernel *adit_programs_kernel(adit_programs *programs, adit_entry entry, bool multiplier,
                                  bool split, adit_error *err)
{
    const bool second = multiplier && entries[entry].images[1];
    const adit_code code = {entries[entry].images[second], split ? ADIT_SPLIT_OPTION : NULL,
                            adit_autolykos_cpu_kernels(programs->simd)};
    adit_program **program = &programs->loaded[entries[entry].program][second][split];
    if (!*program)
        *program = adit_program_load(programs->dev, &code, err);
    return *program ? adit_program_kernel(programs->dev, *program, entries[entry].kernel, err)
                    : NULL;
}

void adit_programs_release(adit_programs *programs)
{
    for (size_t entry = 0; entry < ADIT_ENTRIES; entry++)
        for (size_t form = 0; form < 4; form++)
            adit_program_release(programs->dev, programs->loaded[entry][form / 2][form % 2]);
}
