/* An alternate signal stack, so that a stack overflow can still be handled. */
#ifndef PAK_OUTPUT_SIGNALS_SIGNAL_STACK_H
#define PAK_OUTPUT_SIGNALS_SIGNAL_STACK_H

/* Gives the calling thread one for the rest of its life, unless it has one. */
void pak_signal_stack_provide(void);

#endif
