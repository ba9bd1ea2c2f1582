/* The thread that finds the model's new threads for the sampler. The paks of a process share it,
 * and the first one's rate holds. */
#ifndef PAK_OUTPUT_MODES_SAMPLER_THREAD_H
#define PAK_OUTPUT_MODES_SAMPLER_THREAD_H

void pak_sampler_thread_acquire(int hertz, int world_rank);
void pak_sampler_thread_release(void);

#endif
