-- Only additions, each with a default: a session of an older guard may still be writing.

-- Conversations

-- The agent's own id for its session; '' where its hooks gave none. A session has that of its latest conversation.
ALTER TABLE sessions ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
CREATE INDEX tasks_by_conversation ON tasks (conversation, started) WHERE conversation <> '';

-- Copies and undo

-- 1 where no interceptor saw the write, and the file changed while the agent was at work.
ALTER TABLE files ADD COLUMN inferred INTEGER NOT NULL DEFAULT 0;

-- Where the secrets that the session knew lie in the two versions, as JSON.
ALTER TABLE files ADD COLUMN secrets TEXT NOT NULL DEFAULT '';

-- 0 from before an undo's first step until after its last.
ALTER TABLE undos ADD COLUMN finished INTEGER NOT NULL DEFAULT 1;

-- What a task or an undo changed in a repository, beside its files.
CREATE TABLE git_changes (
    task     TEXT NOT NULL,
    -- The top of the worktree: from the project's root, or whole where it lies outside.
    dir      TEXT NOT NULL,
    -- ref, stash, index or operation
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    old      TEXT NOT NULL,
    new      TEXT NOT NULL,
    position INTEGER NOT NULL,
    commits  TEXT NOT NULL,
    PRIMARY KEY (task, dir, kind, name)
) STRICT, WITHOUT ROWID;

-- The folder that a session or an undo worked in, by what a rename leaves the same.
CREATE TABLE folders (
    id     TEXT PRIMARY KEY,
    folder TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX folders_by_folder ON folders (folder);

-- Answers

-- A person's own words in a prompt, for unless_asked in a resumed conversation.
CREATE TABLE requests (
    task         TEXT NOT NULL,
    conversation TEXT NOT NULL,
    time         INTEGER NOT NULL,
    words        TEXT NOT NULL
) STRICT;
CREATE INDEX requests_by_conversation ON requests (conversation, time);

-- Checks and what a reviewer must see

CREATE TABLE checks (
    task       TEXT NOT NULL,
    -- 'done', 'commit' or 'push' for a gate, and 'agent' for the agent's own command.
    run_by     TEXT NOT NULL,
    line       TEXT NOT NULL,
    -- -1 where it did not end by itself.
    status     INTEGER NOT NULL,
    ended      INTEGER,
    took_ms    INTEGER NOT NULL,
    -- It had passed on the same tree, and did not run again.
    remembered INTEGER NOT NULL
) STRICT;
CREATE INDEX checks_by_task ON checks (task);

CREATE TABLE looks (
    task    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    time    INTEGER NOT NULL,
    text    TEXT NOT NULL,
    -- A command that brings back what was lost.
    remedy  TEXT NOT NULL,
    PRIMARY KEY (task, kind, subject)
) STRICT, WITHOUT ROWID;

-- History and results

-- Tokens, requests and cost for each model, as JSON.
ALTER TABLE tasks ADD COLUMN models TEXT NOT NULL DEFAULT '';
-- The exit status of a command that the agent proposed, where it tells.
ALTER TABLE events ADD COLUMN status INTEGER DEFAULT NULL;
-- 1 on an imported task whose line did not say which files it changed. An export has always said so, and given the session.
ALTER TABLE tasks ADD COLUMN files_unknown INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET files_unknown = 1 WHERE imported <> '' AND session = '' AND NOT EXISTS (SELECT 1 FROM files WHERE task = tasks.id);

-- The repository that a project's folder or a remote stands for: a root commit or, failing that, a remote.
CREATE TABLE repositories (alias TEXT PRIMARY KEY, repository TEXT NOT NULL) STRICT, WITHOUT ROWID;
-- The project's folder, until more is known.
ALTER TABLE sessions ADD COLUMN repository TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN repository TEXT NOT NULL DEFAULT '';
UPDATE sessions SET repository = project;
UPDATE tasks SET repository = project;
CREATE INDEX sessions_by_repository ON sessions (repository, started);
CREATE INDEX tasks_by_repository ON tasks (repository, started);
-- These file the rows of an older guard's session too.
CREATE TRIGGER file_session AFTER INSERT ON sessions WHEN new.repository = '' BEGIN
    UPDATE sessions SET repository = coalesce((SELECT repository FROM repositories WHERE alias = new.project), new.project)
    WHERE rowid = new.rowid;
END;
CREATE TRIGGER file_task AFTER INSERT ON tasks WHEN new.repository = '' BEGIN
    UPDATE tasks SET repository = coalesce((SELECT repository FROM repositories WHERE alias = new.project), new.project)
    WHERE rowid = new.rowid;
END;

-- Where a project's branches stood when its commits were last read.
CREATE TABLE reconciled (project TEXT PRIMARY KEY, tips TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- On a file of a task from history: the checksum of a line that the task added; 0 where there is none.
ALTER TABLE files ADD COLUMN sample INTEGER NOT NULL DEFAULT 0;

-- The agents' own logs, as guard import --history last saw them.
CREATE TABLE logs (
    agent   TEXT NOT NULL,
    path    TEXT NOT NULL,
    stamp   TEXT NOT NULL,
    is_read INTEGER NOT NULL,
    -- Its conversation and folder, as JSON.
    head    TEXT NOT NULL,
    PRIMARY KEY (agent, path)
) STRICT, WITHOUT ROWID;

-- The task that each turn in those logs became, and what tells whether it has grown.
CREATE TABLE turns (
    agent  TEXT NOT NULL,
    turn   TEXT NOT NULL,
    task   TEXT NOT NULL UNIQUE,
    digest INTEGER NOT NULL,
    size   INTEGER NOT NULL,
    PRIMARY KEY (agent, turn)
) STRICT, WITHOUT ROWID;

-- How far each project has been pruned; '' stands for all.
CREATE TABLE prunes (project TEXT PRIMARY KEY, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- Memory

-- The tasks that guard memory distill has had.
CREATE TABLE distilled (task TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE notes (
    -- The repository; '' for a habit, which holds in every project.
    project TEXT NOT NULL,
    kind    TEXT NOT NULL,
    key     TEXT NOT NULL,
    status  TEXT NOT NULL,
    last    INTEGER NOT NULL,
    -- Its words and the tasks that it cites, as JSON.
    note    TEXT NOT NULL,
    UNIQUE (project, kind, key)
) STRICT;

-- Search

-- The runs of three characters in each task's words. A search brings this up to date, and checks what it finds here
-- against the rows. So a task that has changed is just entered again, and its older entries do no harm.
CREATE VIRTUAL TABLE search_index USING fts5 (words, content = '', tokenize = 'trigram', detail = none, columnsize = 0);
CREATE TABLE search_entries (id INTEGER PRIMARY KEY, task TEXT NOT NULL) STRICT;
CREATE TABLE unindexed (task TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO unindexed SELECT id FROM tasks;
-- Not OR IGNORE, which the statement that fires a trigger overrides.
CREATE TRIGGER index_task AFTER INSERT ON tasks BEGIN
    INSERT INTO unindexed VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_task_again AFTER UPDATE OF text, summary ON tasks WHEN new.text <> old.text OR new.summary <> old.summary BEGIN
    INSERT INTO unindexed VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_file AFTER INSERT ON files WHEN new.attributed BEGIN
    INSERT INTO unindexed VALUES (new.task) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_event AFTER INSERT ON events WHEN NOT new.is_inner OR new.verdict <> 'allow' BEGIN
    INSERT INTO unindexed VALUES (new.task) ON CONFLICT DO NOTHING;
END;
