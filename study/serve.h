/* What the ranks of medea-mpi other than the leader do. */
#ifndef MEDEA_STUDY_SERVE_H
#define MEDEA_STUDY_SERVE_H

/** Takes part in the leader's jobs until it is done. The leader reports any failure. */
void medea_study_serve(void);

#endif
