// Preloaded into the command, to upset its RENAME_NUMBERth rename. RENAME_FAULT is `kill`, or an errno with which
// that rename fails, as do the RENAME_REPEATS after it.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rename(const char *from, const char *to) {
    static int count;
    const char *fault = getenv("RENAME_FAULT");
    int past = ++count - atoi(getenv("RENAME_NUMBER"));
    if (past < 0 || past > atoi(getenv("RENAME_REPEATS"))) return renameat(AT_FDCWD, from, AT_FDCWD, to);
    if (strcmp(fault, "kill") == 0) raise(SIGKILL);
    errno = atoi(fault);
    return -1;
}
