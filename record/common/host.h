/* Which machine a process runs on. Processes that agree in both fields share a clock. */
#ifndef MEDEA_RECORD_HOST_H
#define MEDEA_RECORD_HOST_H

typedef struct {
    char name[256];
    char boot[40]; /* tells apart containers of one name on different machines */
} medea_host;

/** What cannot be found out stays empty. */
medea_host medea_host_identify(void);

#endif
