#include "ingest/bursts/follow.h"
#include "ingest/bursts/parser.h"
#include "ingest/input.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

struct medea_follower {
    const char *path;
    FILE *file;
    char *line;
    size_t line_capacity, line_number;
    medea_bursts_parser parser;
    medea_pool pool;
};

static void forget(medea_follower *follower)
{
    if (follower->file)
        fclose(follower->file);
    follower->file = NULL;
    medea_run_destroy(follower->parser.run);
    medea_bursts_release(&follower->parser);
}

static medea_status start(medea_follower *follower, medea_error *err)
{
    forget(follower);
    follower->line_number = 0;
    follower->file = fopen(follower->path, "re");
    if (!follower->file)
        return medea_fail(err, MEDEA_ERR_IO, "cannot read %s: %s", follower->path, strerror(errno));
    follower->parser.run = medea_run_create();
    if (!follower->parser.run)
        return medea_fail_memory(err);
    follower->parser.run->name = follower->path;
    follower->parser.run->format = "bursts";
    return MEDEA_OK;
}

medea_status medea_follower_open(const char *path, medea_follower **out, medea_error *err)
{
    medea_follower *follower = calloc(1, sizeof *follower);
    if (!follower)
        return medea_fail_memory(err);
    struct stat file;
    const bool is_folder = stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    follower->path =
        medea_pool_format(&follower->pool, "%s%s", path, is_folder ? "/" MEDEA_BURSTS_FILE : "");
    const medea_status status =
        follower->pool.failed ? medea_fail_memory(err) : start(follower, err);
    if (status == MEDEA_OK)
        *out = follower;
    else
        medea_follower_close(follower);
    return status;
}

/* Returns false, and stays where it is, if there is no whole line. */
static bool read_line(medea_follower *follower, size_t *length)
{
    clearerr(follower->file);
    const ssize_t count = getline(&follower->line, &follower->line_capacity, follower->file);
    if (count <= 0 || follower->line[count - 1] != '\n') {
        if (count > 0)
            fseeko(follower->file, -count, SEEK_CUR);
        return false;
    }
    *length = (size_t)count - 1 - (count > 1 && follower->line[count - 2] == '\r');
    follower->line[*length] = '\0';
    follower->line_number++;
    return true;
}

/* Reads to the end of a burst, or as far as there are lines. */
static medea_status read_lines(medea_follower *follower, medea_error *err)
{
    medea_bursts_parser *parser = &follower->parser;
    for (size_t length; parser->step == MEDEA_BURSTS_WITHIN && read_line(follower, &length);) {
        const medea_input place = {.name = follower->path, .line_number = follower->line_number};
        medea_status status = medea_input_check_text(&place, follower->line, length, err);
        if (status != MEDEA_OK)
            return status;
        if ((status = medea_bursts_parse(parser, follower->line, err)) != MEDEA_OK) {
            medea_error_prefix(err, "%s: line %zu", place.name, place.line_number);
            return status;
        }
    }
    return MEDEA_OK;
}

/* The writer holds a lock. Where the file system has none, it is taken to be alive. */
static bool is_abandoned(const medea_follower *follower)
{
    const int file = fileno(follower->file);
    return flock(file, LOCK_SH | LOCK_NB) == 0 && flock(file, LOCK_UN) == 0;
}

/* Not so for a copy that was made at the moment of a restart. */
static bool is_replaced(const medea_follower *follower)
{
    struct stat own, named;
    return fstat(fileno(follower->file), &own) != 0 ||
           (stat(follower->path, &named) == 0 && own.st_ino != named.st_ino);
}

static size_t keep_iterations(medea_bursts_parser *parser)
{
    size_t kept = 0;
    for (size_t i = 0; i < parser->cell_count; i++)
        if (parser->cells[i].iteration != MEDEA_NONE)
            parser->cells[kept++] = parser->cells[i];
    parser->cell_count = 0;
    return kept;
}

medea_status medea_follower_next(medea_follower *follower, medea_burst *out, medea_error *err)
{
    medea_bursts_parser *parser = &follower->parser;
    const bool was_abandoned = is_abandoned(follower); /* asked first, so that no line is missed */
    medea_status status = read_lines(follower, err);
    if (status != MEDEA_OK)
        return status;
    medea_burst burst = {.state = MEDEA_BURST_AWAITED};
    if (parser->step == MEDEA_BURSTS_WHOLE) {
        burst = (medea_burst){MEDEA_BURST_READ, NULL, parser->cells, keep_iterations(parser)};
        parser->step = MEDEA_BURSTS_WITHIN;
    } else if (parser->step == MEDEA_BURSTS_RESTART && is_replaced(follower)) {
        burst.state = MEDEA_BURST_RESTARTED;
        status = start(follower, err);
    } else if (parser->step != MEDEA_BURSTS_WITHIN || was_abandoned) {
        if (parser->step != MEDEA_BURSTS_END)
            medea_bursts_note_unfinished(parser);
        parser->step = MEDEA_BURSTS_END;
        burst.state = MEDEA_BURST_ENDED;
    }
    burst.run = parser->run;
    if (status == MEDEA_OK)
        *out = burst;
    return status;
}

void medea_follower_close(medea_follower *follower)
{
    if (!follower)
        return;
    forget(follower);
    free(follower->line);
    medea_pool_release(&follower->pool);
    free(follower);
}
