#include "study/calibrate.h"
#include "analysis/predict/hardware.h"

medea_status medea_study_hardware(const char *path, medea_result *result, medea_error *err)
{
    medea_machine machine;
    const medea_status status = medea_machine_read(path, &machine, err);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Calibration", "What computing and communicating cost");
        medea_hardware_describe(&machine, result);
    }
    medea_machine_release(&machine);
    return status;
}
