#include "cli/command.h"
#include "cli/helper_program.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    (void)result;
    call->given_count = 0; /* the output is the compiler's alone */
    return medea_helper_hand_over("medea-cc", call->arguments, &call->exit_status, err);
}

const medea_command medea_cc_command = {
    .name = "cc",
    .arguments = "ARGS...",
    .summary = "compile with probes for functions, loops and branches",
    .description =
        "Compiles like cc, or like the compiler that $MEDEA_CC or the first argument names. C is "
        "instrumented in a copy of its source, and C++ and Fortran through the compiler's hooks. "
        "$MEDEA_FILTER may name a file that selects the probes. They stay off unless the program "
        "runs under `medea record`.",
    .examples = "cc -O2 -o app app.c\n"
                "cc mpicc -O2 -c solver.c",
    .topic = MEDEA_TOPIC_MEASURING,
    .takes = MEDEA_TAKES_ANYTHING,
    .run = run,
};
