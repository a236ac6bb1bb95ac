/* What src/os does on Windows alone. */
#include <winsock2.h>

#include "support.h"

#include <string.h>

#include "base/text.h"
#include "folder.h"
#include "os/clock.h"
#include "os/dynlib.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/process.h"

static const char *text_of(const char *path)
{
    static char text[1 << 16];
    size_t length = 0;
    adit_file_read(text, sizeof text - 1, &length, path);
    text[length] = '\0';
    return text;
}

static void a_path_may_have_any_letters(void **state)
{
    const folder_path path = path_in(*state, "\u0416\u00e9/\u9271\U0001f600.json");
    assert_true(adit_file_replace(path.text, "{}", 2));
    assert_string_equal(text_of(path.text), "{}");

    WCHAR wide[1024];
    assert_true(MultiByteToWideChar(CP_UTF8, 0, path.text, -1, wide, ADIT_COUNT(wide)));
    assert_true(DeleteFileW(wide));
}

static void paths_have_drives_and_either_slash(void **state)
{
    (void)state;
    assert_true(adit_path_is_absolute("c:\\a") && adit_path_is_absolute("\\\\server\\a"));
    assert_false(adit_path_is_absolute("a\\b") || adit_path_is_absolute("c:a"));
    assert_int_equal(adit_path_folder_length("a/b\\c"), 4);
    assert_int_equal(adit_path_folder_length("c:a"), 2);
    assert_int_equal(adit_path_folder_length("a"), 0);
}

static void words_are_quoted_for_cmd(void **state)
{
    (void)state;
    static const char *const words[][2] = {{"C:\\a\\", "C:\\a\\"},
                                           {"C:\\it's here", "\"C:\\it's here\""},
                                           {"a b\\", "\"a b\\\\\""},
                                           {"a\\\"b", "\"a\\\\\\\"b\""},
                                           {"", "\"\""}};
    char word[64];
    for (size_t i = 0; i < ADIT_COUNT(words); i++)
        assert_string_equal(adit_shell_word(word, sizeof word, words[i][0]), words[i][1]);
}

static void append(int *fd, const char *path, const char *text)
{
    assert_true(adit_append_follow(fd, path, false));
    assert_int_equal(adit_stream_write(*fd, text, strlen(text)), strlen(text));
}

static void an_open_log_can_be_renamed_and_is_then_begun_anew(void **state)
{
    const folder_path path = path_in(*state, "log"), moved = path_in(*state, "log.1");
    put_file(*state, "log", "old,");
    int fd = -1;
    append(&fd, path.text, "one\n");
    assert_int_equal(rename(path.text, moved.text), 0);
    append(&fd, path.text, "two\n");
    adit_append_close(fd);
    assert_string_equal(text_of(moved.text), "old,one\n");
    assert_string_equal(text_of(path.text), "two\n");
}

static void a_dll_beside_the_program_or_in_the_working_folder_is_not_loaded(void **state)
{
    char beside[1024];
    GetModuleFileNameA(NULL, beside, sizeof beside);
    memcpy(strrchr(beside, '\\'), "\\planted.dll", sizeof "\\planted.dll");
    const folder_path working = path_in(*state, "planted.dll");
    assert_true(CopyFileA(SOME_DLL, beside, FALSE) && CopyFileA(SOME_DLL, working.text, FALSE));
    assert_true(SetCurrentDirectoryA(*state));
    adit_error err;
    const bool loaded = adit_dynlib_load(NULL, "planted.dll", NULL, 0, &err);
    HMODULE usual = LoadLibraryA("planted.dll");
    FreeLibrary(usual);
    assert_true(DeleteFileA(beside) && SetCurrentDirectoryA("/"));
    assert_true(!loaded && usual);
}

/* The console delivers an event by starting this function as a thread of the process. */
static void send_event(HANDLE process, DWORD event)
{
    void *deliver = (void *)GetProcAddress(GetModuleHandleA("kernelbase.dll"), "CtrlRoutine");
    assert_true(CloseHandle(
        CreateRemoteThread(process, NULL, 0, deliver, (void *)(intptr_t)event, 0, NULL)));
}

static void assert_stops_cleanly(const char *log, DWORD event, const char *why)
{
    char command[2048];
    snprintf(command, sizeof command, "adit demo -d cpu --threads 1 --duration 90 -l \"%s\"", log);
    PROCESS_INFORMATION miner;
    assert_true(CreateProcessA(ADIT, command, NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL,
                               &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &miner));
    for (const double end = adit_now() + 60; !strstr(text_of(log), "accepted"); adit_sleep(0.05))
        assert_true(adit_now() < end);
    send_event(miner.hProcess, event);
    DWORD status = 1;
    assert_int_equal(WaitForSingleObject(miner.hProcess, 60000), WAIT_OBJECT_0);
    assert_true(GetExitCodeProcess(miner.hProcess, &status) && status == 0);
    assert_true(strstr(text_of(log), why) && strstr(text_of(log), "total "));
}

static void closing_the_window_and_ctrl_break_stop_cleanly(void **state)
{
    assert_stops_cleanly(path_in(*state, "a").text, CTRL_CLOSE_EVENT, "the terminal has closed");
    assert_stops_cleanly(path_in(*state, "b").text, CTRL_BREAK_EVENT, "asked to end");
}

static void mining_keeps_the_machine_awake(void **state)
{
    (void)state;
    adit_process_stay_awake();
    assert_int_equal(SetThreadExecutionState(ES_CONTINUOUS), ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_path_may_have_any_letters),
        cmocka_unit_test(paths_have_drives_and_either_slash),
        cmocka_unit_test(words_are_quoted_for_cmd),
        IN_A_FOLDER(an_open_log_can_be_renamed_and_is_then_begun_anew),
        IN_A_FOLDER(a_dll_beside_the_program_or_in_the_working_folder_is_not_loaded),
        IN_A_FOLDER(closing_the_window_and_ctrl_break_stop_cleanly),
        cmocka_unit_test(mining_keeps_the_machine_awake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
