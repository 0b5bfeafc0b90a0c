package recorder

import "testing"

func TestEachTaskKeepsItsConversation(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook)
	for _, id := range []string{"one", "two"} {
		a.SetConversation(id)
		a.StartTask("in " + id)
		a.EndTask(Ending{How: Finished})
	}
	a.exit(0)
	tasks := f.tasks(Filter{})
	equal(t, "tasks", len(tasks), 2)
	for _, task := range tasks {
		equal(t, "conversation", "in "+task.Conversation, task.Text)
	}
}
