/* The one list of formats. Of two that match equally well, the first wins. */
#include "ingest/format.h"

static const medea_format *const formats[] = {
#define ROW(name) &medea_##name##_format,
#include "format_list.h"
    NULL};

const medea_format *medea_format_at(size_t index)
{
    return index < MEDEA_COUNT(formats) ? formats[index] : NULL;
}
