/* What switched code calls. It stands at the end of each switched file, where its headers upset no feature macro. */
#ifndef CORRAL_RUNTIME
#define CORRAL_RUNTIME
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CORRAL_MOST_MUTANTS 8192

static struct {
  int started, count, mutants[CORRAL_MOST_MUTANTS];
} corral;

static int corral_open(const char *name, int flags) {
  char path[4200];
  const char *exchange = getenv("CORRAL_EXCHANGE");
  sprintf(path, "%.4096s/%s", exchange ? exchange : "/corral", name);
  return open(path, flags, 0600);
}

static void corral_append(const char *name, unsigned long number) {
  char line[32];
  int saved = errno, file = corral_open(name, O_WRONLY | O_APPEND | O_CREAT);
  if (file >= 0) {
    (void)!write(file, line, sprintf(line, "%lu\n", number));
    close(file);
  }
  errno = saved;
}

static void corral_start(void) {
  static char state[8 * CORRAL_MOST_MUTANTS];
  char *next = state;
  int saved = errno, file = corral_open("state", O_RDONLY);
  corral.started = 1;
  if (file >= 0 && read(file, state, sizeof state - 1) > 0) {
    corral_tracing = (int)strtol(next, &next, 10);
    corral_step_limit = strtoul(next, &next, 10);
    while (*next == ' ' && corral.count < CORRAL_MOST_MUTANTS) corral.mutants[corral.count++] = (int)strtol(next, &next, 10);
  }
  if (!corral_step_limit) corral_step_limit = (unsigned long)-1;
  if (file >= 0) close(file);
  errno = saved;
}

__attribute__((noinline)) static int corral_consider(int number) {
  int index, on = 0;
  if (!corral.started) corral_start();
  for (index = 0; index < corral.count; index++) {
    if (corral.mutants[index] < 0) __builtin_trap();
    on |= corral.mutants[index] == number;
  }
  if (number && (corral_tracing || on) && !corral_seen[number % CORRAL_NUMBERS]) corral_append("hits", number);
  corral_seen[number % CORRAL_NUMBERS] = (char)(1 + on);
  if (corral_steps <= corral_step_limit) return on;
  corral_append("runaway", 1);
  _exit(124);
}

__attribute__((destructor)) static void corral_finish(void) {
  if (corral_tracing) corral_append("steps", corral_steps);
}
#endif
