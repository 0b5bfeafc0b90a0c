package policy

// Suggest returns a hint for a word that is none of the known ones.
func Suggest(word string, known []string, otherwise string) string { return suggest(word, known, otherwise) }
