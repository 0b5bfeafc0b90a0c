-- Times are Unix milliseconds, and 0 where there is none. Lists are JSON, and '' where there is none.
-- A later migration may only add: a session of an older guard may still be writing.

CREATE TABLE sessions (
    id                   TEXT PRIMARY KEY,
    agent                TEXT NOT NULL,
    command              TEXT NOT NULL,
    project              TEXT NOT NULL,
    root                 TEXT NOT NULL,
    dir                  TEXT NOT NULL,
    branch               TEXT NOT NULL,
    role                 TEXT NOT NULL,
    plan                 TEXT NOT NULL,
    interceptors         TEXT NOT NULL,
    hooks_fired          INTEGER NOT NULL,
    briefed              INTEGER NOT NULL,
    instructions_version TEXT NOT NULL,
    policy_version       TEXT NOT NULL,
    started              INTEGER NOT NULL,
    ended                INTEGER NOT NULL,
    exit                 TEXT NOT NULL,
    receipt              TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_by_project ON sessions (project, started);
CREATE INDEX sessions_by_time ON sessions (started);

CREATE TABLE tasks (
    id                   TEXT PRIMARY KEY,
    session              TEXT NOT NULL,
    agent                TEXT NOT NULL,
    project              TEXT NOT NULL,
    root                 TEXT NOT NULL,
    person               TEXT NOT NULL,
    kind                 TEXT NOT NULL,
    started              INTEGER NOT NULL,
    ended                INTEGER NOT NULL,
    waited_ms            INTEGER NOT NULL,
    branch               TEXT NOT NULL,
    role                 TEXT NOT NULL,
    plan                 TEXT NOT NULL,
    lines_added          INTEGER NOT NULL,
    lines_removed        INTEGER NOT NULL,
    output_writes        INTEGER NOT NULL,
    tokens_input         INTEGER NOT NULL,
    tokens_output        INTEGER NOT NULL,
    tokens_cached        INTEGER NOT NULL,
    instructions_version TEXT NOT NULL,
    policy_version       TEXT NOT NULL,
    -- These two follow from the evidence, unless a person has marked them.
    result               TEXT NOT NULL,
    intervention         INTEGER NOT NULL,
    marked_result        TEXT,
    marked_intervention  INTEGER,
    marked_kind          TEXT,
    -- 1 from the task's end to the next prompt, while a person's edit would count.
    watched              INTEGER NOT NULL DEFAULT 0,
    -- A digest of the line that an imported task came from; '' for the user's own.
    imported             TEXT NOT NULL,
    text                 TEXT NOT NULL,
    summary              TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_by_project ON tasks (project, started);
CREATE INDEX tasks_by_time ON tasks (started);
CREATE INDEX tasks_by_session ON tasks (session, started);
CREATE INDEX tasks_by_plan ON tasks (project, plan, started) WHERE plan <> '';
CREATE INDEX tasks_watched ON tasks (project) WHERE watched;

-- Of an imported task, only the hits.
CREATE TABLE events (
    task        TEXT NOT NULL,
    seq         INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    interceptor TEXT NOT NULL,
    op          TEXT NOT NULL,
    verdict     TEXT NOT NULL,
    -- The strictest of matches.
    rule        TEXT NOT NULL,
    answer      TEXT NOT NULL,
    refused     INTEGER NOT NULL,
    -- 1 for housekeeping and the inside of builds, which only backtests read.
    is_inner    INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    recursive   INTEGER NOT NULL,
    subagent    TEXT NOT NULL,
    dir         TEXT NOT NULL,
    path        TEXT NOT NULL,
    moved_from  TEXT NOT NULL,
    matches     TEXT NOT NULL,
    line        TEXT NOT NULL,
    argv        TEXT NOT NULL,
    under       TEXT NOT NULL,
    note        TEXT NOT NULL,
    UNIQUE (task, seq)
) STRICT;
CREATE INDEX events_hits ON events (task, seq) WHERE verdict <> 'allow';

CREATE TABLE files (
    -- A task's id, or an undo's.
    task       TEXT NOT NULL,
    path       TEXT NOT NULL,
    -- When the change was stored; 0 on an imported task.
    time       INTEGER NOT NULL,
    attributed INTEGER NOT NULL,
    -- 1 where somebody else's edit may lie between old and new.
    shared     INTEGER NOT NULL,
    added      INTEGER NOT NULL,
    removed    INTEGER NOT NULL,
    -- Type, mode and content hash, as JSON; '{}' where the file is absent.
    old        TEXT NOT NULL,
    new        TEXT NOT NULL,
    -- Where older work was moved here, from another path or a stash: its hash then.
    origin     TEXT NOT NULL,
    PRIMARY KEY (task, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX files_by_time ON files (time) WHERE time > 0;
CREATE INDEX files_by_path ON files (path, time) WHERE time > 0;

CREATE TABLE evidence (
    task TEXT NOT NULL,
    fact TEXT NOT NULL,
    time INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (task, fact)
) STRICT, WITHOUT ROWID;

CREATE TABLE undos (
    id      TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    root    TEXT NOT NULL,
    time    INTEGER NOT NULL,
    -- What the person named, and the tasks whose work that comes down to.
    target  TEXT NOT NULL,
    tasks   TEXT NOT NULL,
    -- 1 where it brings that work back.
    redo    INTEGER NOT NULL
) STRICT;
