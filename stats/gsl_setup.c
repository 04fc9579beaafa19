#include "stats/gsl_setup.h"
#include <gsl/gsl_errno.h>

/* The handler is a global, so it is written once, before any thread exists. */
__attribute__((constructor)) static void turn_off_handler(void)
{
    gsl_set_error_handler_off();
}

void medea_gsl_setup(void)
{
    /* Linking this function is what brings in the constructor above. */
}
