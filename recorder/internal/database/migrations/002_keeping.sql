-- Only additions, each with a default: a session of an older guard may still be writing.

-- Conversations

-- Copies and undo

-- Answers

-- Checks and what a reviewer must see

-- History and results

-- Memory
