-- Only additions, each with a default: a session of an older guard may still be writing.

-- Conversations

-- The agent's own id for its session; '' where its hooks gave none. A session has that of its latest conversation.
ALTER TABLE sessions ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
CREATE INDEX tasks_by_conversation ON tasks (conversation, started) WHERE conversation <> '';

-- Copies and undo

-- Answers

-- Checks and what a reviewer must see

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

-- Memory
