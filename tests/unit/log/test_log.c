#include "support.h"

#include <fcntl.h>
#include <pthread.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/log.h"
#include "os/clock.h"

#define STAMP "[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2} "

/* A log whose console is a pipe, and whose file is in a folder of its own. */
typedef struct bench {
    char folder[32], path[48], moved[48];
    int pipe[2];
    adit_log *log;
    char text[1 << 20];
} bench;

static int set_up(void **state)
{
    bench *b = calloc(1, sizeof *b);
    *state = b;
    if (!b)
        return 1;
    snprintf(b->folder, sizeof b->folder, "/tmp/adit-log-XXXXXX");
    if (!mkdtemp(b->folder) || pipe(b->pipe) != 0)
        return 1;
    fcntl(b->pipe[0], F_SETFL, O_NONBLOCK);
    snprintf(b->path, sizeof b->path, "%s/log", b->folder);
    snprintf(b->moved, sizeof b->moved, "%s/log.1", b->folder);
    adit_error err;
    b->log = adit_log_open(&(adit_log_options){.fd = b->pipe[1], .path = b->path}, &err);
    return b->log == NULL;
}

static int tear_down(void **state)
{
    bench *b = *state;
    adit_log_close(b->log);
    close(b->pipe[0]);
    close(b->pipe[1]);
    unlink(b->path);
    unlink(b->moved);
    rmdir(b->folder);
    free(b);
    return 0;
}

static bool matches(const char *text, const char *pattern)
{
    regex_t regex;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* Both wait for a match, and leave what they read in b->text. */
static void expect_file(bench *b, const char *path, const char *pattern)
{
    for (const double deadline = adit_now() + 30; adit_now() < deadline; adit_sleep(0.002)) {
        const int fd = open(path, O_RDONLY);
        const ssize_t size = fd < 0 ? 0 : read(fd, b->text, sizeof b->text - 1);
        if (fd >= 0)
            close(fd);
        b->text[size > 0 ? size : 0] = '\0';
        if (matches(b->text, pattern))
            return;
    }
    fail_msg("the file does not match %s:\n%.500s", pattern, b->text);
}

static void expect_console(bench *b, const char *pattern)
{
    size_t used = 0;
    for (const double deadline = adit_now() + 30; adit_now() < deadline; adit_sleep(0.002)) {
        const ssize_t size = read(b->pipe[0], b->text + used, sizeof b->text - 1 - used);
        used += size > 0 ? (size_t)size : 0;
        b->text[used] = '\0';
        if (matches(b->text, pattern))
            return;
    }
    fail_msg("the console does not match %s:\n%.500s", pattern, b->text);
}

static void lines_are_stamped_and_inert(void **state)
{
    bench *b = *state;
    adit_log_line(b->log, ADIT_LOG_DEBUG, "hidden");
    adit_log_line(b->log, ADIT_LOG_HEADING, "title");
    adit_log_line(b->log, ADIT_LOG_WARNING, "%s", "a\033b\nc");
    adit_log_record(b->log, &(adit_error){.message = "the end"});
    adit_log_line(NULL, ADIT_LOG_ERROR, "discarded");
    expect_console(b, "^title\n" STAMP "warning: a\\?b\\?c\n$");
    expect_file(b, b->path, "^title\n" STAMP "warning: a\\?b\\?c\n" STAMP "error: the end\n$");
}

static void a_long_line_is_cut_between_characters(void **state)
{
    bench *b = *state;
    adit_log_line(b->log, ADIT_LOG_PLAIN, "%1999s\u20ac and more", "x");
    expect_console(b, "x\n$");
    assert_int_equal(strlen(b->text), 2000);
}

static void the_file_survives_being_moved_deleted_and_truncated(void **state)
{
    bench *b = *state;
    adit_log_line(b->log, ADIT_LOG_PLAIN, "one");
    expect_file(b, b->path, "^one\n$");
    assert_int_equal(rename(b->path, b->moved), 0);
    adit_log_line(b->log, ADIT_LOG_PLAIN, "two");
    expect_file(b, b->path, "^two\n$");
    expect_file(b, b->moved, "^one\n$");
    assert_int_equal(unlink(b->path), 0);
    adit_log_line(b->log, ADIT_LOG_PLAIN, "three");
    expect_file(b, b->path, "^three\n$");
    assert_int_equal(truncate(b->path, 0), 0);
    adit_log_line(b->log, ADIT_LOG_PLAIN, "four");
    expect_file(b, b->path, "^four\n$");
}

/* A limit on the size of files stands in for the disk's. */
static void the_file_resumes_after_a_full_disk(void **state)
{
    bench *b = *state;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    adit_log_line(b->log, ADIT_LOG_PLAIN, "cut short");
    expect_console(b, "warning: cannot write to the log file .*mining goes on");
    setrlimit(RLIMIT_FSIZE, &usual);
    adit_log_line(b->log, ADIT_LOG_PLAIN, "again");
    expect_file(b, b->path, "^cut \nwarning: 1 line could not be written here\nagain\n$");
}

static mode_t mode_of(const char *path)
{
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return about.st_mode & 0777;
}

static void reopen(bench *b)
{
    adit_error err;
    adit_log_close(b->log);
    b->log = adit_log_open(&(adit_log_options){.fd = b->pipe[1], .path = b->path}, &err);
    assert_non_null(b->log);
}

static void the_file_is_its_owners_alone_whoever_made_it(void **state)
{
    bench *b = *state;
    assert_int_equal(mode_of(b->path), 0600);
    assert_int_equal(chmod(b->path, 0664), 0);
    reopen(b);
    assert_int_equal(mode_of(b->path), 0600);

    assert_int_equal(rename(b->path, b->moved), 0);
    close(creat(b->path, 0600));
    assert_int_equal(chmod(b->path, 0644), 0);
    adit_log_line(b->log, ADIT_LOG_PLAIN, "rotated");
    expect_file(b, b->path, "^rotated\n$");
    assert_int_equal(mode_of(b->path), 0600);
}

static void the_file_waits_for_a_missing_folder(void **state)
{
    bench *b = *state;
    for (int reopened = 0; reopened < 2; reopened++) {
        assert_true(unlink(b->path) == 0 && rmdir(b->folder) == 0);
        if (reopened) { /* which makes both again */
            reopen(b);
            assert_true(unlink(b->path) == 0 && rmdir(b->folder) == 0);
        }
        adit_log_line(b->log, ADIT_LOG_PLAIN, "lost");
        expect_console(b, "warning: cannot write to the log file .*No such file.*mining goes on");
        assert_int_equal(mkdir(b->folder, 0700), 0);
        adit_log_line(b->log, ADIT_LOG_PLAIN, "back");
        expect_file(b, b->path, "^warning: 1 line could not be written here\nback\n$");
    }
    adit_error err;
    assert_null(adit_log_open(&(adit_log_options){.fd = b->pipe[1], .path = b->folder}, &err));
    assert_int_equal(err.code, ADIT_E_INPUT);
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

static void a_blocked_console_loses_counted_lines_and_holds_up_nothing(void **state)
{
    enum {
        LINES = 6000
    };
    bench *b = *state;
    for (int i = 0; i < LINES; i++)
        adit_log_line(b->log, ADIT_LOG_PLAIN, "%99d", i);
    adit_log_flush(b->log);
    expect_file(b, b->path, "( 5999|here)\n$");

    /* Every line arrives in the end, or is counted in one of the notes. The last lines find room
     * if the console's thread is late to take its first batch. */
    size_t arrived = 0, lost = 0;
    while (arrived + lost < LINES) {
        expect_console(b, "( 5999|could not be written here)\n$");
        arrived += count_lines(b->text);
        for (const char *at = b->text; (at = strstr(at, "warning: ")) != NULL; at++, arrived--)
            lost += strtoul(at + strlen("warning: "), NULL, 10);
    }
    assert_true(lost > 0);
    assert_int_equal(arrived + lost, LINES);
}

static void *write_many(void *log)
{
    for (int i = 0; i < 200; i++)
        adit_log_line(log, ADIT_LOG_PLAIN, "0123456789");
    return NULL;
}

static void threads_do_not_mix_their_lines(void **state)
{
    bench *b = *state;
    pthread_t threads[4];
    for (size_t i = 0; i < ADIT_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, write_many, b->log), 0);
    for (size_t i = 0; i < ADIT_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    adit_log_line(b->log, ADIT_LOG_PLAIN, "end");
    expect_file(b, b->path, "^(0123456789\n)+end\n$");
    assert_int_equal(count_lines(b->text), 801);
}

int main(void)
{
#define LOG_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        LOG_TEST(lines_are_stamped_and_inert),
        LOG_TEST(a_long_line_is_cut_between_characters),
        LOG_TEST(the_file_survives_being_moved_deleted_and_truncated),
        LOG_TEST(the_file_resumes_after_a_full_disk),
        LOG_TEST(the_file_is_its_owners_alone_whoever_made_it),
        LOG_TEST(the_file_waits_for_a_missing_folder),
        LOG_TEST(a_blocked_console_loses_counted_lines_and_holds_up_nothing),
        LOG_TEST(threads_do_not_mix_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
