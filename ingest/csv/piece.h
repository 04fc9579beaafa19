/* A stretch of a file's rows, parsed apart from the rest so that threads can share the work. */
#ifndef MEDEA_INGEST_CSV_PIECE_H
#define MEDEA_INGEST_CSV_PIECE_H
#include "ingest/csv/layout.h"
#include "ingest/csv/record.h"

enum { MEDEA_CSV_LONGEST_RECORD = 64 * 1024 * 1024 };

/* Until a column's type is known, each cell is 64 bits: a double's, or those of a NaN that carries
 * the number of a word. */
#define MEDEA_CSV_EMPTY UINT64_C(0x7FF8000000000000)

static inline uint64_t medea_csv_word_cell(uint64_t word)
{
    return MEDEA_CSV_EMPTY + 1 + word;
}

static inline bool medea_csv_is_word(uint64_t cell)
{
    return (int64_t)cell > (int64_t)MEDEA_CSV_EMPTY;
}

static inline size_t medea_csv_cell_word(uint64_t cell)
{
    return (size_t)(cell - MEDEA_CSV_EMPTY - 1);
}

typedef enum {
    MEDEA_CSV_TOTAL,     /* a row that begins with "Total" or the like */
    MEDEA_CSV_NOTE,      /* a row with only a remark in its first cell */
    MEDEA_CSV_LOOSE,     /* a remark that has too few fields to be a row; not among the rows */
    MEDEA_CSV_HEADER,    /* the header again; not among the rows */
    MEDEA_CSV_GAP,       /* an empty line in a table of one column; not among the rows */
    MEDEA_CSV_RAGGED,    /* the wrong number of fields; ends the piece */
    MEDEA_CSV_MISQUOTED, /* ends the piece */
    MEDEA_CSV_OVERLONG,  /* the same */
} medea_csv_oddity_kind;

typedef struct {
    medea_csv_oddity_kind kind;
    size_t line, row; /* rows before it */
    size_t field_count;
} medea_csv_oddity;

typedef struct {
    size_t line, offset, length; /* its text is in `texts` */
} medea_csv_word;

/** Starts as {0}, and can be used again. Lines and rows count from 0 at its start. */
typedef struct {
    medea_field rest; /* given as whole lines; afterwards, what an open quote left unread */
    size_t line_count, row_count;
    uint64_t *cells;    /* row by row */
    bool *has_fraction; /* for each column: some plain number was not written as a whole one */
    medea_csv_word *words;
    medea_csv_oddity *oddities;
    size_t cell_capacity, word_count, word_capacity, oddity_count, oddity_capacity;
    medea_text texts;
    medea_csv_record record;
    bool failed; /* memory ran out */
} medea_csv_piece;

void medea_csv_piece_parse(medea_csv_piece *piece, const medea_csv_layout *layout);
void medea_csv_piece_release(medea_csv_piece *piece);

#endif
