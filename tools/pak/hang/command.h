/* pak hang: who waits for what, and who caused it. The parts, in the order they run:
 *
 *   sample, liveness   read the files, twice if the job may be running
 *   job                one record per process: its fate, and until when the files vouch for it
 *   waits              the open waits, and which of them are stuck
 *   edges_*            whom each stuck wait depends on, as edges of the graph
 *   messages, comms, operations   the same for what an MPI call blocks on
 *   verdict, mismatch  graph reduction and cycles; collectives that differ
 *   groups, reason, notes, render_*   the answer, computed once and shown as text, JSON or DOT
 */
#ifndef PAK_HANG_COMMAND_H
#define PAK_HANG_COMMAND_H

int pak_command_hang(int argc, char **argv);

#endif
