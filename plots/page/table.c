/* A table as HTML. */
#include "plots/page/parts.h"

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
    medea_text_add(out, "<div class=\"frame\"><table>\n<thead><tr>");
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

void medea_page_table(medea_page *page, const medea_item *item, bool open)
{
    const size_t count = item->table->row_count;
    medea_text_format(page->out, "<details class=\"table%s\"%s><summary>",
                      item->show == MEDEA_SHOW_DETAIL ? " detail" : "", open ? " open" : "");
    medea_html_add(page->out, "", item->text ? item->text : item->name, "");
    medea_text_format(page->out, " <span>%s</span></summary>\n", medea_show_count(count, "row"));
    add_bounded(page->out, item);
    medea_text_add(page->out, "</details>\n");
}
