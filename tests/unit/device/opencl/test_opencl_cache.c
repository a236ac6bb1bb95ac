#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "device/opencl/cache.h"
#include "folder.h"

static adit_cache_key key_of(const char *first, const char *second)
{
    adit_cache_key key = {0};
    adit_cache_key_add(&key, first);
    adit_cache_key_add(&key, second);
    return key;
}

static void store(adit_cache_key key, const char *text)
{
    adit_cache_store(&key, text, strlen(text));
}

static bool holds(adit_cache_key key, const char *text)
{
    size_t size;
    char *data = adit_cache_load(&size, &key);
    const bool found = data != NULL;
    if (data) {
        assert_int_equal(size, strlen(text));
        assert_string_equal(data, text);
    }
    free(data);
    return found;
}

static folder_path only_entry(const char *base)
{
    return only_file(base, "adit/opencl/*");
}

static void each_text_of_a_key_counts(void **state)
{
    setenv("XDG_CACHE_HOME", *state, 1);
    store(key_of("ab", "c"), "old");
    store(key_of("ab", "c"), "binary");
    only_entry(*state);
    assert_true(holds(key_of("ab", "c"), "binary"));
    assert_false(holds(key_of("a", "bc"), ""));
    assert_false(holds(key_of("xb", "c"), ""));
    assert_false(holds(key_of("ab", ""), ""));
}

static void any_damage_is_a_miss(void **state)
{
    setenv("XDG_CACHE_HOME", *state, 1);
    const adit_cache_key key = key_of("a", "b");
    const off_t size = sizeof "binary" - 1 + sizeof key;
    for (off_t at = 0; at < size; at++) {
        store(key, "binary");
        const int fd = open(only_entry(*state).text, O_RDWR);
        char byte = 0;
        assert_int_equal(pread(fd, &byte, 1, at), 1);
        byte ^= 1;
        assert_int_equal(pwrite(fd, &byte, 1, at), 1);
        close(fd);
        assert_false(holds(key, ""));
    }
    const off_t sizes[] = {0, sizeof key, size - 1, size + 1, (off_t)1 << 33};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        store(key, "binary");
        assert_true(holds(key, "binary"));
        assert_int_equal(truncate(only_entry(*state).text, sizes[i]), 0);
        assert_false(holds(key, ""));
    }
}

static void something_else_in_an_entrys_place_is_a_miss(void **state)
{
    setenv("XDG_CACHE_HOME", *state, 1);
    const adit_cache_key key = key_of("a", "b"), other = key_of("c", "d");
    store(other, "another program");
    const folder_path aside = path_in(*state, "aside");
    assert_int_equal(rename(only_entry(*state).text, aside.text), 0);
    store(key, "binary");
    const folder_path entry = only_entry(*state);
    assert_int_equal(rename(aside.text, entry.text), 0);
    assert_false(holds(key, ""));

    assert_int_equal(unlink(entry.text) | mkfifo(entry.text, 0600), 0);
    assert_false(holds(key, ""));
    assert_int_equal(unlink(entry.text) | mkdir(entry.text, 0700), 0);
    store(key, "binary");
    assert_false(holds(key, ""));
    only_entry(*state); /* the failed write left nothing behind */
}

static void the_home_folder_stands_in_and_no_folder_is_a_miss(void **state)
{
#ifdef _WIN32
    skip_because("Windows has no $HOME");
#endif
    const adit_cache_key key = key_of("a", "b");
    setenv("XDG_CACHE_HOME", "relative", 1);
    setenv("HOME", *state, 1);
    store(key, "binary");
    only_entry(path_in(*state, ".cache").text);

    put_file(*state, "file", "");
    setenv("XDG_CACHE_HOME", path_in(*state, "file").text, 1);
    store(key, "binary");
    assert_false(holds(key, ""));
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    store(key, "binary");
    assert_false(holds(key, ""));
}

static void make_old(const char *path)
{
    const struct timespec then = {.tv_sec = time(NULL) - 91 * 24 * 3600};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static void only_our_own_idle_entries_are_dropped(void **state)
{
    setenv("XDG_CACHE_HOME", *state, 1);
    const adit_cache_key key = key_of("a", "b"), other = key_of("c", "d");
    store(key, "binary");
    const folder_path entry = only_entry(*state), notes = path_in(*state, "adit/opencl/notes.txt");
    put_file(*state, "adit/opencl/notes.txt", "");
    make_old(notes.text);
    make_old(entry.text);
    assert_true(holds(key, "binary"));
    store(other, "newer");
    assert_true(holds(key, "binary"));

    make_old(entry.text);
    store(other, "newer");
    assert_false(holds(key, ""));
    assert_int_equal(access(notes.text, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(each_text_of_a_key_counts),
        IN_A_FOLDER(any_damage_is_a_miss),
        IN_A_FOLDER(something_else_in_an_entrys_place_is_a_miss),
        IN_A_FOLDER(the_home_folder_stands_in_and_no_folder_is_a_miss),
        IN_A_FOLDER(only_our_own_idle_entries_are_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
