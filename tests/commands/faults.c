// Preloaded into the program, to stand for a file system without locks and for a kill at a chosen moment.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int descriptor, int operation) {
  const char* error = getenv("FLOCK_ERROR");
  if (!error) return (int)syscall(SYS_flock, descriptor, operation);
  errno = atoi(error);
  return -1;
}

int rename(const char* from, const char* to) {
  static int count = 0;
  const char* fatal = getenv("KILL_AT_RENAME");
  if (fatal && ++count == atoi(fatal)) raise(SIGKILL);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
