/* A remedy that has been replayed, as a finding for a report's first screen. */
#ifndef MEDEA_ANALYSIS_WHATIF_LEADS_H
#define MEDEA_ANALYSIS_WHATIF_LEADS_H
#include "analysis/causes/blame.h"

typedef enum {
    MEDEA_FAULT_WAITING, /* that some patterns find */
    MEDEA_FAULT_IMBALANCE,
    MEDEA_FAULT_SERIAL_CODE,
    MEDEA_FAULT_TRANSFER,
    MEDEA_FAULT_NONE /* the work is merely long */
} medea_fault;

typedef struct {
    medea_fault fault;
    const char *advice;   /* follows "If you" */
    const char *patterns; /* between commas; or NULL */
    const bool *places;   /* those that it changes; or NULL */
    double gain;          /* in seconds */
} medea_tried_remedy;

/** Adds a lead that names the fault, its loss and its place, with the advice and its gain. */
void medea_lead_with_remedy(medea_blames *blames, const medea_tried_remedy *remedy,
                            medea_result *result);

#endif
