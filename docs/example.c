/* Prints the three costliest regions of a trace or profile, and its load balance.
 *
 *     cc example.c $(pkg-config --cflags --libs medea) && ./a.out TRACE */
#include <medea/medea.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: example TRACE\n", stderr);
        return 2;
    }
    medea_error error = {"out of memory"};
    medea_answer *import = NULL, *profile = NULL, *efficiency = NULL;
    medea_study *study = medea_study_create("example.db");
    const int failed = !study || medea_study_add(study, argv[1], "first", &import, &error) ||
                       medea_study_ask(study, "profile", "first", &profile, &error) ||
                       medea_study_ask(study, "efficiency", "first", &efficiency, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        for (size_t i = 0; medea_answer_warning(import, i); i++)
            fprintf(stderr, "warning: %s\n", medea_answer_warning(import, i));
        for (size_t row = 0; row < 3 && row < medea_answer_rows(profile, "regions"); row++)
            printf("%-20s %.3f s\n", medea_answer_text(profile, "regions", row, "region"),
                   medea_answer_number(profile, "regions", row, "exclusive"));
        printf("load balance %.2f\n", medea_answer_summary(efficiency, "load_balance"));
    }
    medea_answer_destroy(import);
    medea_answer_destroy(profile);
    medea_answer_destroy(efficiency);
    medea_study_destroy(study);
    return failed;
}
