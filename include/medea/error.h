/* How medea's functions fail. */
#ifndef MEDEA_ERROR_H
#define MEDEA_ERROR_H

#define MEDEA_API __attribute__((visibility("default")))
#define MEDEA_MUST_USE __attribute__((warn_unused_result))

typedef enum {
    MEDEA_OK = 0,
    MEDEA_ERR_USAGE,      /* the request is wrong, whatever the data */
    MEDEA_ERR_DATA,       /* the input is malformed or cannot answer the question */
    MEDEA_ERR_IO,         /* a file cannot be read or written */
    MEDEA_ERR_STORE,      /* the store or a query on it failed */
    MEDEA_ERR_NOMEM,      /* memory ran out */
    MEDEA_ERR_INTERRUPTED /* the user asked to stop */
} medea_status;

/** Filled by a function that fails. The message names the file, the place and the cause. */
typedef struct {
    char message[1024];
} medea_error;

#endif
