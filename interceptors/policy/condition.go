package policy

// Condition is the value of a rule's `when` key: a fact about an action that
// the engine works out, such as whether uncommitted work would be lost.
type Condition string

// Conditions lists the values that `when` may take.
func Conditions() []Condition { return nil }
