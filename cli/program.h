/* The whole program, which medea and the leader of medea-mpi both are. */
#ifndef MEDEA_CLI_PROGRAM_H
#define MEDEA_CLI_PROGRAM_H

/** Takes main's arguments, and returns its exit status. */
int medea_program_run(int argc, char **argv);

/** Makes a write past `ulimit -f` fail and be reported, instead of ending the process. */
void medea_survive_file_limit(void);

#endif
