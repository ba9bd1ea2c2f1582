/* Times what pak adds to a coupler's put under `pak run`. */
#ifndef PAK_BENCH_PUT_COST_H
#define PAK_BENCH_PUT_COST_H

/* Each makes that many puts: one through pak, and one past it. */
typedef void bench_puts(int count);

/* Gives a shared coupler's own function: dlsym does not see pak's. */
void *bench_real_function(char const *symbol);

/* Prints "cost CALLS PUT ADDED EVENT RATIO": how many calls each function has made, the medians in
 * nanoseconds of the bare put, of what pak adds and of a traced event, and that of their ratio. */
void bench_put_cost(bench_puts *traced, bench_puts *direct);

#endif
