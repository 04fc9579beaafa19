#include "record/common/clock.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool medea_clock_counts_cycles;

void medea_clock_choose(void)
{
    char source[8] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    medea_clock_counts_cycles =
        read(file, source, sizeof source - 1) > 0 && strcmp(source, "tsc\n") == 0;
    close(file);
}

medea_clock_sample medea_clock_read(void)
{
    medea_clock_sample best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) { /* one of them may be interrupted */
        uint64_t before = medea_clock_ticks();
        uint64_t steady_ns = medea_clock_steady_ns();
        uint64_t width = medea_clock_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            best.ticks = before + width / 2;
            best.steady_ns = steady_ns;
        }
    }
    best.wall_ns = medea_clock_ns(CLOCK_REALTIME);
    return best;
}
