/* A report's folder: its figures and its page, put in place together. */
#include "plots/files.h"
#include "plots/page/page.h"
#include "plots/plots.h"
#include <string.h>
#include <unistd.h>

static medea_status write_page(medea_result *result, const medea_picture *pictures,
                               const char *path, medea_error *err)
{
    medea_text page = {0};
    medea_status status = medea_page_compose(result, pictures, &page, err);
    if (status == MEDEA_OK)
        status = medea_file_save(path, &page, err);
    medea_text_release(&page);
    return status;
}

static medea_status check_replaceable(const char *path, medea_error *err)
{
    medea_text start = {0};
    const bool foreign =
        medea_file_load(path, 1, &start)
            ? start.length > 0 && !strstr(medea_text_string(&start), MEDEA_PAGE_MARK)
            : access(path, F_OK) == 0;
    medea_text_release(&start);
    if (foreign)
        return medea_fail(err, MEDEA_ERR_IO,
                          "%s is not a report of medea's: remove it, or choose another folder",
                          path);
    return MEDEA_OK;
}

medea_status medea_report_write(medea_result *result, const char *folder, medea_error *err)
{
    medea_staging staging;
    medea_status status = check_replaceable(medea_figure_path(folder, "index", "html").text, err);
    if (status == MEDEA_OK)
        status = medea_staging_open(&staging, folder, err);
    if (status != MEDEA_OK)
        return status;
    medea_picture *pictures = medea_pool_take(&staging.pool, result->item_count, sizeof *pictures);
    status = pictures ? medea_gallery_write(result, &staging, pictures, &staging.pool, err)
                      : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = write_page(result, pictures,
                            medea_figure_path(staging.draft, "index", "html").text, err);
    return medea_staging_close(&staging, status, err);
}
