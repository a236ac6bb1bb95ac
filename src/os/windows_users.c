/* Who owns a file or a port on Windows, and files that are their owner's alone. */
#include <winsock2.h>
#include <ws2tcpip.h>

#include <aclapi.h>
#include <fcntl.h>
#include <io.h>
#include <iphlpapi.h>
#include <sddl.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/dynlib.h"
#include "os/files.h"
#include "os/windows.h"

typedef union user {
    SID sid;
    char room[SECURITY_MAX_SID_SIZE];
} user;

static bool user_of_process(user *who, HANDLE process)
{
    HANDLE token;
    if (!OpenProcessToken(process, TOKEN_QUERY, &token))
        return false;
    struct {
        TOKEN_USER head;
        user room;
    } about;
    const bool known = GetTokenInformation(token, TokenUser, &about, sizeof about, &(DWORD){0}) &&
                       CopySid(sizeof *who, who, about.head.User.Sid);
    CloseHandle(token);
    return known;
}

static bool user_of_file(user *who, const char *path)
{
    PSID owner = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    const bool known = GetNamedSecurityInfoA(path, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION,
                                             &owner, NULL, NULL, NULL, &descriptor) == 0 &&
                       owner && CopySid(sizeof *who, who, owner);
    LocalFree(descriptor);
    return known;
}

/* All rights for this user and the system, and none from the folder. For LocalFree(). */
static PSECURITY_DESCRIPTOR private_rights(void)
{
    user me;
    char *id = NULL, text[256];
    if (!user_of_process(&me, GetCurrentProcess()) || !ConvertSidToStringSidA(&me, &id))
        return NULL;
    snprintf(text, sizeof text, "D:P(A;;FA;;;%s)(A;;FA;;;SY)", id);
    LocalFree(id);
    PSECURITY_DESCRIPTOR rights = NULL;
    ConvertStringSecurityDescriptorToSecurityDescriptorA(text, SDDL_REVISION_1, &rights, NULL);
    return rights;
}

/* A file that was there already gets the same rights, unless its disk keeps none. */
int adit_windows_open_private(const char *path, DWORD access, DWORD disposition)
{
    SECURITY_ATTRIBUTES security = {sizeof security, private_rights(), FALSE};
    HANDLE file = INVALID_HANDLE_VALUE;
    if (security.lpSecurityDescriptor)
        file = CreateFileA(path, access | WRITE_DAC | FILE_READ_ATTRIBUTES,
                           FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &security,
                           disposition, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        adit_windows_fail();
    else if (GetLastError() == ERROR_ALREADY_EXISTS && GetFileType(file) == FILE_TYPE_DISK)
        SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, security.lpSecurityDescriptor);
    LocalFree(security.lpSecurityDescriptor);
    return file == INVALID_HANDLE_VALUE ? -1 : _open_osfhandle((intptr_t)file, _O_NOINHERIT);
}

const char *adit_file_owner(char *name, size_t size, const char *path)
{
    char place[4096], account[256], domain[256];
    snprintf(place, sizeof place, "%s", path);
    user owner;
    bool known = user_of_file(&owner, place);
    for (size_t end = strlen(place); !known && end-- > 0;)
        if (strchr("/\\", place[end])) {
            place[end] = '\0';
            known = user_of_file(&owner, place);
        }
    known = known && LookupAccountSidA(NULL, &owner, account, &(DWORD){sizeof account}, domain,
                                       &(DWORD){sizeof domain}, &(SID_NAME_USE){0});
    return adit_text_clean(name, size, known ? account : "its owner");
}

/* We may ask who runs any process of ours. So one that refuses is another user's, who may be the
 * file's owner unless we are. */
static bool is_strangers_process(DWORD id, user *owner)
{
    user me, who;
    if (id == 0 || !user_of_process(&me, GetCurrentProcess()))
        return false;
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id);
    const bool known = process && user_of_process(&who, process);
    if (process)
        CloseHandle(process);
    if (!known)
        return EqualSid(owner, &me);
    return !EqualSid(&who, &me) && !EqualSid(&who, owner) &&
           !IsWellKnownSid(&who, WinLocalSystemSid);
}

/* Loaded by name, since Windows would first look for an imported iphlpapi.dll beside adit.exe. */
static void *list_listeners(ULONG family)
{
    static const adit_symbol symbol = {"GetExtendedTcpTable", 0, false};
    __typeof__(GetExtendedTcpTable) *list;
    DWORD size = ADIT_MIB;
    void *table = calloc(1, size);
    if (table && adit_dynlib_load(&list, "iphlpapi.dll", &symbol, 1, &(adit_error){0}))
        list(table, &size, FALSE, family, TCP_TABLE_OWNER_PID_LISTENER, 0);
    return table;
}

bool adit_port_is_a_strangers(uint16_t port, const char *path)
{
    user owner;
    if (!user_of_file(&owner, path))
        return false;
    MIB_TCPTABLE_OWNER_PID *four = list_listeners(AF_INET);
    MIB_TCP6TABLE_OWNER_PID *six = list_listeners(AF_INET6);
    bool found = false;
    for (DWORD i = 0; four && i < four->dwNumEntries; i++)
        found |= ntohs((u_short)four->table[i].dwLocalPort) == port &&
                 is_strangers_process(four->table[i].dwOwningPid, &owner);
    for (DWORD i = 0; six && i < six->dwNumEntries; i++)
        found |= ntohs((u_short)six->table[i].dwLocalPort) == port &&
                 is_strangers_process(six->table[i].dwOwningPid, &owner);
    free(four);
    free(six);
    return found;
}
