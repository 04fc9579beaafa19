#include "cli/terminal.h"
#include "base/progress.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum { WIDEST_PROSE = 110 };

static bool is_ignored;

void medea_terminal_ignore(void)
{
    is_ignored = true;
}

static bool is_terminal(FILE *stream)
{
    return !is_ignored && isatty(fileno(stream));
}

int medea_terminal_width(FILE *stream)
{
    struct winsize size;
    if (!is_terminal(stream))
        return 0;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool medea_terminal_has_colour(FILE *stream)
{
    const char *kind = getenv("TERM");
    return is_terminal(stream) && !getenv("NO_COLOR") && kind && strcmp(kind, "dumb") != 0;
}

void medea_add_printable(medea_text *out, const char *text)
{
    for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
        const unsigned char first = (unsigned char)text[0];
        length = medea_utf8_length(text, left);
        const bool is_control = first < 0x20 || first == 0x7F ||
                                (length == 2 && first == 0xC2 && (unsigned char)text[1] < 0xA0);
        if (length > 0 && !is_control) {
            medea_text_add_bytes(out, text, length);
            continue;
        }
        length = 1;
        if (first == '\n' || first == '\t')
            medea_text_add(out, first == '\n' ? "\\n" : "\\t");
        else
            medea_text_format(out, "\\x%02x", first);
    }
}

static int width_of(const char *text, size_t length)
{
    int width = 0;
    mbstate_t state = {0};
    for (size_t at = 0; at < length;) {
        wchar_t letter = L' ';
        const size_t used = text[at] & 0x80 ? mbrtowc(&letter, text + at, length - at, &state) : 1;
        const int columns = wcwidth(letter);
        width += columns < 0 ? 1 : columns;
        at += used > 0 && used <= length - at ? used : 1;
    }
    return width;
}

int medea_text_width(const char *text)
{
    return width_of(text, strlen(text));
}

void medea_print_wrapped(FILE *stream, const char *text, int column, int indent)
{
    const int width = MEDEA_MIN(medea_terminal_width(stream), WIDEST_PROSE);
    medea_text printable = {0};
    medea_add_printable(&printable, text);
    for (const char *word = printable.failed ? "out of memory" : medea_text_string(&printable);
         *word;) {
        const size_t blanks = strspn(word, " "), length = blanks + strcspn(word + blanks, " ");
        const bool breaks = width > 0 && blanks > 0 && column + width_of(word, length) >= width;
        const size_t skipped = breaks ? blanks : 0;
        if (breaks)
            column = fprintf(stream, "\n%*s", indent, "") - 1;
        fwrite(word + skipped, 1, length - skipped, stream);
        column += width_of(word + skipped, length - skipped);
        word += length;
    }
    fputc('\n', stream);
    medea_text_release(&printable);
}

void medea_print_heading(FILE *stream, const char *text)
{
    const bool bold = medea_terminal_has_colour(stream);
    fputs(bold ? "\033[1m" : "", stream);
    medea_print_wrapped(stream, text, 0, 0);
    fputs(bold ? "\033[0m" : "", stream);
}

void medea_print_message(const char *kind, const char *text)
{
    medea_print_wrapped(stderr, text, fprintf(stderr, "medea: %s: ", kind), 2);
}

static double next_progress_seconds;
static bool progress_shown;

static void print_progress(const char *task, double share)
{
    const double now = omp_get_wtime();
    if (now < next_progress_seconds)
        return;
    next_progress_seconds = now + 0.1;
    progress_shown = true;
    if (share < 0)
        fprintf(stderr, "\r%s %c\033[K", task, "|/-\\"[(long)(now * 8) % 4]);
    else
        fprintf(stderr, "\r%s %3.0f%%\033[K", task, 100 * MEDEA_MIN(share, 1));
}

void medea_progress_show(void)
{
    next_progress_seconds = omp_get_wtime() + 0.4; /* quick work shows none */
    if (is_terminal(stderr))
        medea_progress_listen(print_progress);
}

void medea_progress_hide(void)
{
    medea_progress_listen(NULL);
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}
