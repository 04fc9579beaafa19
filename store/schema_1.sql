-- Format 1. The tables named medea_* are the storage; users read the views.
-- Locations, regions, sites, call paths, communicators and metrics count from 0 within their run.

CREATE TABLE medea_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT UNIQUE, -- NULL only while the run is being imported
    format TEXT,
    kind TEXT,
    events INTEGER,
    rows INTEGER,
    locations INTEGER,
    seconds REAL,
    table_name TEXT
) STRICT;

CREATE TABLE medea_facts (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    is_parameter INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    number REAL,
    PRIMARY KEY (run_id, is_parameter, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_repairs (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_locations (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    host TEXT,
    process INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    events INTEGER NOT NULL,
    first_ns INTEGER,
    last_ns INTEGER,
    raw_first_ns INTEGER,
    raw_last_ns INTEGER,
    clock_offset REAL,
    first_time REAL AS (first_ns / 1e9),
    last_time REAL AS (last_ns / 1e9),
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_regions (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    paradigm TEXT NOT NULL,
    role TEXT NOT NULL,
    file TEXT,
    line INTEGER,
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_sites (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    id INTEGER NOT NULL,
    function TEXT,
    file TEXT,
    line INTEGER,
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_callpaths (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    id INTEGER NOT NULL,
    parent_id INTEGER,
    region_id INTEGER NOT NULL,
    site_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_communicators (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    first_group_size INTEGER NOT NULL,
    members TEXT NOT NULL -- numbers between blanks
) STRICT;
CREATE UNIQUE INDEX medea_communicators_by_id ON medea_communicators (run_id, id);

CREATE TABLE medea_metrics (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_profile (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    iteration INTEGER NOT NULL, -- -1: the whole run
    location INTEGER NOT NULL,
    callpath_id INTEGER NOT NULL,
    metric_id INTEGER NOT NULL,
    inclusive REAL,
    exclusive REAL,
    PRIMARY KEY (run_id, iteration, location, callpath_id, metric_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_blobs (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    kind TEXT NOT NULL,
    location INTEGER NOT NULL, -- -1: the whole run
    sequence INTEGER NOT NULL,
    data BLOB NOT NULL -- one zstd frame, with its size and checksum
) STRICT;
CREATE UNIQUE INDEX medea_blobs_by_key ON medea_blobs (run_id, kind, location, sequence);

-- A run's jobs and samples are one stretch of rowids, which spares them an index.
CREATE TABLE medea_stretches (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    table_name TEXT NOT NULL,
    first_row INTEGER NOT NULL,
    last_row INTEGER NOT NULL,
    PRIMARY KEY (run_id, table_name)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_jobs (
    id INTEGER PRIMARY KEY,
    job TEXT,
    attempt INTEGER,
    submit_time REAL,
    wait_time REAL,
    run_time REAL,
    processors INTEGER,
    nodes INTEGER,
    cpu_time REAL,
    memory REAL,
    requested_processors INTEGER,
    requested_time REAL,
    requested_memory REAL,
    status TEXT,
    user TEXT,
    account TEXT,
    application TEXT,
    queue TEXT,
    "partition" TEXT,
    preceding_job TEXT,
    think_time REAL
) STRICT;

CREATE TABLE medea_samples (
    id INTEGER PRIMARY KEY,
    time REAL,
    interval REAL,
    host TEXT,
    entity TEXT,
    metric TEXT,
    value REAL,
    unit TEXT
) STRICT;

-- The ordinary tables that medea made: 'imported', 'saved', or a 'result' with rows per run.
CREATE TABLE medea_tables (
    name TEXT COLLATE NOCASE PRIMARY KEY,
    role TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_results (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    table_name TEXT COLLATE NOCASE NOT NULL,
    PRIMARY KEY (run_id, table_name)
) STRICT, WITHOUT ROWID;

CREATE TABLE medea_units (
    table_name TEXT COLLATE NOCASE NOT NULL,
    column_name TEXT COLLATE NOCASE NOT NULL,
    unit TEXT NOT NULL,
    PRIMARY KEY (table_name, column_name)
) STRICT, WITHOUT ROWID;

INSERT INTO medea_units VALUES
    ('medea_runs', 'seconds', 'seconds'),
    ('medea_locations', 'id', 'id'),
    ('medea_locations', 'process', 'id'),
    ('medea_locations', 'thread', 'id'),
    ('medea_locations', 'first_time', 'instant'),
    ('medea_locations', 'last_time', 'instant'),
    ('medea_locations', 'clock_offset', 'seconds'),
    ('medea_regions', 'line', 'id'),
    ('medea_sites', 'line', 'id'),
    ('medea_callpaths', 'id', 'id'),
    ('medea_callpaths', 'parent_id', 'id'),
    ('medea_profile', 'location', 'id'),
    ('medea_profile', 'callpath_id', 'id'),
    ('medea_jobs', 'attempt', 'id'),
    ('medea_jobs', 'submit_time', 'instant'),
    ('medea_jobs', 'wait_time', 'seconds'),
    ('medea_jobs', 'run_time', 'seconds'),
    ('medea_jobs', 'cpu_time', 'seconds'),
    ('medea_jobs', 'memory', 'bytes'),
    ('medea_jobs', 'requested_time', 'seconds'),
    ('medea_jobs', 'requested_memory', 'bytes'),
    ('medea_jobs', 'think_time', 'seconds'),
    ('medea_samples', 'time', 'instant'),
    ('medea_samples', 'interval', 'seconds');

CREATE VIEW runs AS
SELECT name AS run, name, format, kind, events, rows, locations, seconds, table_name
FROM medea_runs ORDER BY id;

CREATE VIEW run_parameters AS
SELECT r.name AS run, f.name, f.value, f.number
FROM medea_runs r JOIN medea_facts f ON f.run_id = r.id AND f.is_parameter = 1;

CREATE VIEW run_metadata AS
SELECT r.name AS run, f.name, f.value, f.number
FROM medea_runs r JOIN medea_facts f ON f.run_id = r.id AND f.is_parameter = 0;

CREATE VIEW repairs AS
SELECT r.name AS run, p.kind, p.count, p.message
FROM medea_runs r JOIN medea_repairs p ON p.run_id = r.id;

CREATE VIEW locations AS
SELECT r.name AS run, l.id AS location, l.name, l.host, l.process, l.thread, l.kind, l.state,
       l.events, l.first_time, l.last_time, l.clock_offset
FROM medea_runs r JOIN medea_locations l ON l.run_id = r.id;

CREATE VIEW regions AS
SELECT r.name AS run, g.name AS region, g.paradigm, g.role, g.file, g.line
FROM medea_runs r JOIN medea_regions g ON g.run_id = r.id;

CREATE VIEW callpaths AS
SELECT r.name AS run, c.text AS callpath, c.id AS callpath_id, c.parent_id, g.name AS region,
       c.depth, s.file, s.line
FROM medea_runs r
JOIN medea_callpaths c ON c.run_id = r.id
JOIN medea_regions g ON g.run_id = r.id AND g.id = c.region_id
JOIN medea_sites s ON s.run_id = r.id AND s.id = c.site_id;

CREATE VIEW metrics AS
SELECT r.name AS run, m.name AS metric, m.unit, m.kind
FROM medea_runs r JOIN medea_metrics m ON m.run_id = r.id;

CREATE VIEW profile AS
SELECT r.name AS run, p.location, g.name AS region, c.text AS callpath, p.callpath_id,
       nullif(p.iteration, -1) AS iteration, m.name AS metric, p.inclusive, p.exclusive
FROM medea_runs r
CROSS JOIN medea_profile p ON p.run_id = r.id
CROSS JOIN medea_metrics m ON m.run_id = r.id AND m.id = p.metric_id
CROSS JOIN medea_callpaths c ON c.run_id = r.id AND c.id = p.callpath_id
CROSS JOIN medea_regions g ON g.run_id = r.id AND g.id = c.region_id;

CREATE VIEW jobs AS
SELECT r.name AS run, j.job, j.attempt, j.submit_time, j.wait_time, j.run_time, j.processors,
       j.nodes, j.cpu_time, j.memory, j.requested_processors, j.requested_time, j.requested_memory,
       j.status, j.user, j.account, j.application, j.queue, j."partition", j.preceding_job,
       j.think_time
FROM medea_runs r
CROSS JOIN medea_stretches s ON s.run_id = r.id AND s.table_name = 'medea_jobs'
CROSS JOIN medea_jobs j ON j.id BETWEEN s.first_row AND s.last_row;

CREATE VIEW samples AS
SELECT r.name AS run, v.time, v.interval, v.host, v.entity, v.metric, v.value, v.unit
FROM medea_runs r
CROSS JOIN medea_stretches s ON s.run_id = r.id AND s.table_name = 'medea_samples'
CROSS JOIN medea_samples v ON v.id BETWEEN s.first_row AND s.last_row;
