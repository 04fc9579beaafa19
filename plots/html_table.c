#include "plots/html_table.h"
#include "plots/escape.h"

/* The limits keep a page's size from growing with the input. */
enum { HEAD_ROWS = 25, DETAIL_ROWS = 200, MOST_ROWS = 1000, MOST_COLUMNS = 60, CELL_LIMIT = 400 };

static void add_cell(medea_text *out, const medea_column *column, size_t row, bool exact)
{
    const medea_value value = medea_column_value(column, row);
    medea_label buffer;
    if (value.type == MEDEA_NULL) {
        medea_text_format(out, "<td class=\"%smissing\">–</td>",
                          column->type == MEDEA_TEXT ? "" : "n ");
    } else if (value.type == MEDEA_TEXT) {
        medea_pool pool = {0};
        medea_html_add(out, medea_character_count(value.text) > 36 ? "<td class=\"long\">" : "<td>",
                       medea_shorten(&pool, value.text, CELL_LIMIT), "</td>");
        out->failed |= pool.failed;
        medea_pool_release(&pool);
    } else {
        medea_html_add(out, "<td class=\"n\" data-value=\"", medea_value_text(value, &buffer),
                       "\">");
        medea_html_add(out, "",
                       exact ? medea_value_text(value, &buffer)
                             : medea_value_show(value, column->unit, &buffer),
                       "</td>");
    }
}

static void add_grid(medea_text *out, const medea_table *table, size_t rows, size_t columns,
                     bool exact)
{
    const medea_column *shown[MOST_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < columns; i++)
        if (exact || i == 0 || !medea_column_is_blank(table, &table->columns[i]))
            shown[count++] = &table->columns[i];
    medea_text_add(out, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (size_t i = 0; i < count; i++)
        medea_html_add(out,
                       shown[i]->type == MEDEA_TEXT ? "<th scope=\"col\">"
                                                    : "<th scope=\"col\" class=\"n\">",
                       shown[i]->name, "</th>");
    medea_text_add(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < rows; row++) {
        medea_text_add(out, "<tr>");
        for (size_t i = 0; i < count; i++)
            add_cell(out, shown[i], row, exact);
        medea_text_add(out, "</tr>\n");
    }
    medea_text_add(out, "</tbody></table></div>\n");
}

static void add_bounded(medea_text *out, const medea_item *item)
{
    const medea_table *table = item->table;
    const size_t limit = item->show == MEDEA_SHOW_HEAD     ? HEAD_ROWS
                         : item->show == MEDEA_SHOW_DETAIL ? DETAIL_ROWS
                                                           : MOST_ROWS;
    const size_t rows = MEDEA_MIN(table->row_count, limit);
    const size_t columns = MEDEA_MIN(table->column_count, MOST_COLUMNS);
    if (rows == 0) {
        medea_text_add(out, "<p class=\"more\">No rows.</p>\n");
        return;
    }
    add_grid(out, table, rows, columns, item->show == MEDEA_SHOW_EXACT);
    if (rows == table->row_count && columns == table->column_count)
        return;
    medea_text_add(out, "<p class=\"more\">");
    if (rows < table->row_count)
        medea_text_format(out, "The first %s of %s rows. ", medea_show_number(rows),
                          medea_show_number(table->row_count));
    if (columns < table->column_count)
        medea_text_format(out, "The first %zu of %zu columns. ", columns, table->column_count);
    medea_html_add(out, "<code>--csv --table ", item->name, "</code> gives all.</p>\n");
}

medea_status medea_html_table(medea_text *out, medea_item *item, medea_error *err)
{
    if (item->show == MEDEA_SHOW_NONE)
        return MEDEA_OK;
    if (item->rows) {
        medea_rows *rows = medea_item_rows(item);
        const medea_status status = medea_rows_collect(rows, &item->table, err);
        medea_rows_close(rows);
        if (status != MEDEA_OK)
            return status;
    }
    if (!item->table)
        return MEDEA_OK;
    const char *title = item->text ? item->text : item->name;
    const size_t count = item->table->row_count;
    const bool folded = item->show == MEDEA_SHOW_DETAIL;
    if (folded) {
        medea_html_add(out, "<details class=\"table\"><summary>", title, "");
        medea_text_format(out, " <span>%s row%s</span></summary>\n", medea_show_number(count),
                          medea_plural(count));
    } else {
        medea_html_add(out, "<div class=\"table\"><h3>", title, "</h3>\n");
    }
    add_bounded(out, item);
    medea_text_add(out, folded ? "</details>\n" : "</div>\n");
    return MEDEA_OK;
}
