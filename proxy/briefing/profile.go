package briefing

import (
	"fmt"

	"guard/recorder/notes/document"
	"guard/recorder/notes/profile"
)

// profile adds the habits that the person has accepted or written.
func (b *builder) profile() {
	file, ok := b.read(profile.Path(), KindProfile, document.MaxInstructions)
	if !ok || file.Body() == "" {
		return
	}
	item, text := Item{Path: file.Name, Kind: KindProfile}, document.Shorten(file.Body(), profile.MaxBytes)
	if text != file.Body() {
		item.Why = fmt.Sprintf("only its first %d bytes", profile.MaxBytes)
	}
	b.passage(item, titled("How this user likes to work (the project's instructions come first)", text))
}
