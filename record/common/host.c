#include "record/common/host.h"
#include <fcntl.h>
#include <unistd.h>

enum { UUID_LENGTH = 36 };

medea_host medea_host_identify(void)
{
    medea_host host = {0};
    if (gethostname(host.name, sizeof host.name - 1) != 0)
        host.name[0] = '\0';
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        if (read(file, host.boot, UUID_LENGTH) != UUID_LENGTH)
            host.boot[0] = '\0';
        close(file);
    }
    return host;
}
