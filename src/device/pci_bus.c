#include "device/pci_bus.h"

#include <stdlib.h>

#include "os/files.h"

enum {
    DISPLAY_CLASS = 0x03
};

typedef struct search {
    uint32_t maker;
    bool found;
} search;

static unsigned long number_in(const char *folder, const char *name)
{
    char text[1024];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "r");
    if (!file)
        return 0;
    const unsigned long number = fgets(text, sizeof text, file) ? strtoul(text, NULL, 16) : 0;
    fclose(file);
    return number;
}

static void visit(void *context, const char *path, const char *name)
{
    (void)name;
    search *s = context;
    s->found |=
        number_in(path, "vendor") == s->maker && number_in(path, "class") >> 16 == DISPLAY_CLASS;
}

bool adit_pci_has_card(const char *folder, uint32_t maker)
{
    search s = {.maker = maker};
    adit_folder_list(folder, visit, &s);
    return s.found;
}
