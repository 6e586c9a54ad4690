/* Stands at the start of each switched file. These are macros, since an unoptimised build inlines nothing. */
#ifndef CORRAL_NUMBERS
#define CORRAL_NUMBERS (1 << 20)
/* 0 for a number that has yet to be considered, then 1 if it is off and 2 if it is on. */
static char corral_seen[CORRAL_NUMBERS];
static unsigned long corral_steps, corral_step_limit;
static int corral_tracing;
static int corral_consider(int);
#define corral_on(n) (corral_seen[n % CORRAL_NUMBERS] != 1 && (corral_seen[n % CORRAL_NUMBERS] || corral_consider(n)))
#define corral_step(n) (++corral_steps > corral_step_limit || !corral_seen[n % CORRAL_NUMBERS] ? corral_consider(n) : 0)
#define corral_signal(n, agrees) (corral_tracing && !corral_seen[n % CORRAL_NUMBERS] && !(agrees) && corral_consider(n))
#endif
