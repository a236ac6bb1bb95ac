#include "search/tuning_files.h"

#include <stdio.h>
#include <string.h>

#include "base/blake2b.h"
#include "base/hex.h"
#include "os/files.h"

#define FOLDER "tuning"

enum {
    NAME_BYTES = 8,
    PATH_SIZE = 4096
};

/* A file's name is two of these: the card's, and one for the rest. */
typedef struct short_name {
    char text[2 * NAME_BYTES + 1];
} short_name;

static short_name name_for(const char *one, const char *other)
{
    char key[1024];
    snprintf(key, sizeof key, "%s\n%s", one, other);
    uint8_t digest[32];
    adit_blake2b256(digest, key, strlen(key));
    short_name name;
    adit_hex_encode(name.text, digest, NAME_BYTES);
    return name;
}

/* Cards of one name differ in their slots and clocks, so the label, with its address, counts. */
static short_name name_of_card(const adit_device_info *card)
{
    return name_for(card->name, card->label);
}

bool adit_tuning_path(char *path, size_t size, const adit_device_info *card, const char *topic)
{
    char software[sizeof ADIT_VERSION + sizeof card->driver];
    char name[sizeof FOLDER + 2 * sizeof(short_name)];
    snprintf(software, sizeof software, "%s %s", ADIT_VERSION, card->driver);
    snprintf(name, sizeof name, FOLDER "/%s-%s", name_of_card(card).text,
             name_for(software, topic).text);
    return adit_cache_path(path, size, name);
}

static void remove_if_named(void *context, const char *path, const char *name)
{
    const short_name *card = context;
    if (strncmp(name, card->text, strlen(card->text)) == 0)
        remove(path);
}

void adit_tuning_forget(const adit_device_info *card)
{
    char folder[PATH_SIZE];
    short_name name = name_of_card(card);
    if (adit_cache_path(folder, sizeof folder, FOLDER))
        adit_folder_list(folder, remove_if_named, &name);
}
