#include "cli/program.h"

int main(int argc, char **argv)
{
    return medea_program_run(argc, argv);
}
