-- From format 1 to format 2. A name that is new here starts with medea_, since a store's own
-- tables and views may have any other.

ALTER TABLE medea_jobs ADD COLUMN gpus INTEGER;
ALTER TABLE medea_jobs ADD COLUMN eligible_time REAL;
ALTER TABLE medea_jobs ADD COLUMN energy REAL;
INSERT INTO medea_units VALUES ('medea_jobs', 'eligible_time', 'instant');

DROP VIEW jobs;
CREATE VIEW jobs AS
SELECT r.name AS run, j.job, j.attempt, j.submit_time, j.wait_time, j.run_time, j.processors,
       j.nodes, j.cpu_time, j.memory, j.requested_processors, j.requested_time, j.requested_memory,
       j.status, j.user, j.account, j.application, j.queue, j."partition", j.preceding_job,
       j.think_time, j.gpus, j.eligible_time, j.energy
FROM medea_runs r
CROSS JOIN medea_stretches s ON s.run_id = r.id AND s.table_name = 'medea_jobs'
CROSS JOIN medea_jobs j ON j.id BETWEEN s.first_row AND s.last_row;

-- Of a stream: its device within the run, from 1, and the monitor's numbers for both.
ALTER TABLE medea_locations ADD COLUMN device_id INTEGER;
ALTER TABLE medea_locations ADD COLUMN device INTEGER;
ALTER TABLE medea_locations ADD COLUMN stream INTEGER;

DROP VIEW locations;
CREATE VIEW locations AS
SELECT r.name AS run, l.id AS location, l.name, l.host, l.process, l.thread, l.kind, l.state,
       l.events, l.first_time, l.last_time, l.clock_offset, l.device, l.stream
FROM medea_runs r JOIN medea_locations l ON l.run_id = r.id;

CREATE TABLE medea_thread_usage (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    location INTEGER NOT NULL,
    cores TEXT,
    seconds REAL,
    cpu_time REAL,
    descheduled REAL,
    voluntary_switches INTEGER,
    involuntary_switches INTEGER,
    page_faults INTEGER,
    major_faults INTEGER,
    peak_memory REAL,
    PRIMARY KEY (run_id, location)
) STRICT, WITHOUT ROWID;
INSERT INTO medea_units VALUES
    ('medea_thread_usage', 'seconds', 'seconds'),
    ('medea_thread_usage', 'cpu_time', 'seconds'),
    ('medea_thread_usage', 'descheduled', 'seconds'),
    ('medea_thread_usage', 'peak_memory', 'bytes');

CREATE VIEW medea_threads AS
SELECT r.name AS run, t.location, t.cores, t.seconds, t.cpu_time, t.descheduled,
       t.voluntary_switches, t.involuntary_switches, t.page_faults, t.major_faults, t.peak_memory
FROM medea_runs r JOIN medea_thread_usage t ON t.run_id = r.id;

CREATE TABLE medea_line_samples (
    run_id INTEGER NOT NULL REFERENCES medea_runs,
    region_id INTEGER NOT NULL,
    file TEXT,
    line INTEGER,
    samples INTEGER
) STRICT;
CREATE INDEX medea_line_samples_by_run ON medea_line_samples (run_id);

CREATE VIEW medea_lines AS
SELECT r.name AS run, g.name AS region, l.file, l.line, sum(l.samples) AS samples
FROM medea_runs r
JOIN medea_line_samples l ON l.run_id = r.id
JOIN medea_regions g ON g.run_id = r.id AND g.id = l.region_id
GROUP BY r.id, l.region_id, l.file, l.line;
