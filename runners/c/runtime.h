/* What switched code calls. It stands at the end of each switched file, where its headers upset no feature macro. */
#ifndef CORRAL_RUNTIME
#define CORRAL_RUNTIME
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Passing a switch costs C a small part of what the limit is counted in. */
#define CORRAL_SWITCHES_PER_STEP 200

static struct {
  int started, mutant, tracing, quiet;
  unsigned long passed, turns, step_limit;
  char seen[1 << 20];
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
  char state[64] = "";
  int saved = errno, file = corral_open("state", O_RDONLY);
  corral.started = 1;
  if (file >= 0 && read(file, state, sizeof state - 1) > 0) sscanf(state, "%d %d %lu", &corral.mutant, &corral.tracing, &corral.step_limit);
  if (file >= 0) close(file);
  corral.quiet = !corral.tracing && corral.mutant >= 0;
  errno = saved;
}

__attribute__((noinline)) static int corral_consider(int number) {
  if (!corral.started) corral_start();
  if (number == 0) {
    if (corral.passed / CORRAL_SWITCHES_PER_STEP <= corral.step_limit || !corral.step_limit) return 0;
    corral_append("runaway", 1);
    _exit(124);
  }
  if ((corral.tracing || number == corral.mutant) && !(number < (int)sizeof corral.seen && corral.seen[number])) {
    if (number < (int)sizeof corral.seen) corral.seen[number] = 1;
    corral_append("hits", number);
  }
  if (corral.mutant < 0) __builtin_trap();
  return number == corral.mutant;
}

/* Small enough to be inlined, since most switches are off and have nothing to report. A loop is checked now and then. */
static __inline__ int corral_on(int number) {
  corral.passed++;
  if (number == 0) return ++corral.turns % 64 == 0 && corral_consider(0);
  if (number != corral.mutant && (corral.quiet || (number < (int)sizeof corral.seen && corral.seen[number]))) return 0;
  return corral_consider(number);
}

__attribute__((destructor)) static void corral_finish(void) {
  if (corral.tracing) corral_append("steps", corral.passed / CORRAL_SWITCHES_PER_STEP + 1);
}
#endif
