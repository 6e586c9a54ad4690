/*
 * Makes the calls of a witness search, from inside any test program, before its `main`.
 * Each line of the file `calls` is INDEX, FILE, FUNCTION and the arguments, parted by tabs; strings are in hex.
 * Each call is made twice, in forks with different garbage in memory and a wall at another end of its strings.
 */
#ifndef CORRAL_CALLS
#define CORRAL_CALLS
#ifndef CORRAL_TRAPS
#error "the build names its compiler by a path, so Corral cannot have it trap undefined behaviour"
#endif
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define CORRAL_PAGE 65536

static int corral_round;
static char corral_answer[1024];

static long long corral_signed_of(const char *text) {
  long long value = 0;
  sscanf(text, "%lld", &value);
  return value;
}

static double corral_real_of(const char *text) { return strtod(text, NULL); }

static char *corral_text_of(const char *hex) {
  size_t length = strlen(hex) / 2, at;
  char *pages = (char *)mmap(NULL, 3 * CORRAL_PAGE, PROT_NONE, MAP_PRIVATE, open("/dev/zero", O_RDONLY), 0);
  char *text = corral_round ? pages + CORRAL_PAGE : pages + 2 * CORRAL_PAGE - length - 1;
  unsigned byte;
  mprotect(pages + CORRAL_PAGE, CORRAL_PAGE, PROT_READ | PROT_WRITE);
  for (at = 0; at < length && sscanf(hex + 2 * at, "%2x", &byte); at++) text[at] = (char)byte;
  mprotect(pages + CORRAL_PAGE, CORRAL_PAGE, PROT_READ);
  return text;
}

static void corral_say_signed(long long value) { sprintf(corral_answer, "int\t%lld", value); }
static void corral_say_unsigned(unsigned long long value) { sprintf(corral_answer, "int\t%llu", value); }
static void corral_say_real(double value) { sprintf(corral_answer, "float\t%.17g", value); }

static void corral_say_text(const void *value) {
  const unsigned char *text = (const unsigned char *)value;
  char *end = corral_answer + sprintf(corral_answer, text ? "string\t" : "null\t");
  for (; text && *text && end < corral_answer + sizeof corral_answer - 4; text++) end += sprintf(end, "%02x", *text);
}

static void corral_dirty_stack(void) {
  volatile char stack[1 << 16];
  size_t at;
  for (at = 0; at < sizeof stack; at++) stack[at] = corral_round ? 0x5a : 0;
#ifdef M_PERTURB
  mallopt(M_PERTURB, corral_round ? 0xa5 : 0xff);
#endif
}

static void corral_make_call(char **fields, void (*call)(const char *, char **), int answers) {
  char line[1100];
  int number;
  alarm(2);
  corral_dirty_stack();
  call(fields[2], fields + 3);
  (void)!write(answers, line, sprintf(line, "\n%s\t%s\t", fields[0], corral_answer));
  for (number = 2; number < (int)sizeof corral_seen && corral_tracing; number++) {
    char *next = (char *)memchr(corral_seen + number, 1, sizeof corral_seen - number);
    if (!next) break;
    number = (int)(next - corral_seen);
    (void)!write(answers, line, sprintf(line, "%d ", number));
  }
  _exit(0);
}

static void corral_serve(const char *file, void (*call)(const char *, char **)) {
  static char calls[1 << 20];
  char *line = calls, *end, *fields[40];
  int input = corral_open("calls", O_RDONLY), answers, count, served = 0;
  if (input < 0 || read(input, calls, sizeof calls - 1) <= 0) return;
  answers = corral_open("answers", O_WRONLY | O_APPEND | O_CREAT);
  for (; (end = strchr(line, '\n')); line = end + 1) {
    *end = 0;
    for (count = 0; line && count < 40; count++)
      if ((line = strchr(fields[count] = line, '\t'))) *line++ = 0;
    if (strcmp(fields[1], file)) continue;
    served = 1;
    for (corral_round = 0; corral_round < 2; corral_round++) {
      pid_t child = fork();
      if (child == 0) corral_make_call(fields, call, answers);
      waitpid(child, NULL, 0);
    }
  }
  if (served) _exit(0);
}
#endif
