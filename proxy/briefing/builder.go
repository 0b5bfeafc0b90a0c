package briefing

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"guard/recorder/notes/document"
)

// builder gathers a briefing's passages.
type builder struct {
	*sources
	result      *Briefing
	now         time.Time
	added, full []string
}

// meanwhile builds a part at the same time as the others. The function that it
// returns waits for the part and puts it in its place.
func (b *builder) meanwhile(build func(*builder)) (add func()) {
	part := &builder{sources: b.sources, result: &Briefing{}, now: b.now}
	var building sync.WaitGroup
	building.Go(func() { build(part) })
	return func() {
		building.Wait()
		b.added, b.full = append(b.added, part.added...), append(b.full, part.full...)
		b.result.Receipt.Items = append(b.result.Receipt.Items, part.result.Receipt.Items...)
		b.result.Warnings = append(b.result.Warnings, part.result.Warnings...)
		b.result.Plan = cmp.Or(part.result.Plan, b.result.Plan)
	}
}

// passage adds text that guard has written, if there is any.
func (b *builder) passage(item Item, text string) {
	if text == "" {
		return
	}
	b.added, b.full = append(b.added, text), append(b.full, text)
	item.Status, item.Bytes, item.Lines = Added, len(text), document.CountLines(text)
	b.note(item)
}

// give adds a whole file, unless the agent loads it by itself.
func (b *builder) give(file document.File, kind Kind, title string, loaded bool) {
	if file.Body() == "" {
		b.note(itemFor(file, kind, Skipped, "blank"))
		return
	}
	text := titled(title, file.Body())
	b.told, b.full = append(b.told, file), append(b.full, text)
	switch holder, held := b.own.holder(file); {
	case held && holder.Path != file.Path:
		b.note(itemFor(file, kind, Loaded, "as "+holder.Name))
	case held || loaded:
		b.note(itemFor(file, kind, Loaded, ""))
	default:
		b.added = append(b.added, text)
		b.note(itemFor(file, kind, Added, ""))
	}
}

// giveOnce is give for a file that may be a link to an earlier one, or a copy.
func (b *builder) giveOnce(file document.File, kind Kind, title string, loaded bool) {
	if holder, held := b.told.holder(file); held && !loaded {
		b.note(itemFor(file, kind, Skipped, "the same text as "+holder.Name))
		return
	}
	b.give(file, kind, title, loaded)
}

// read returns a file that can be used, and accounts for one that cannot.
func (b *builder) read(path string, kind Kind, limit int) (document.File, bool) {
	file, err := b.reader.Read(path, limit)
	if fault, ok := errors.AsType[*document.Fault](err); ok {
		b.skip(file, kind, fault)
	}
	return file, err == nil
}

func (b *builder) skip(file document.File, kind Kind, fault *document.Fault) {
	b.note(faultItem(file, kind, fault))
	b.warn("left out of the briefing: " + fault.Error())
}

func (b *builder) note(items ...Item) {
	b.result.Receipt.Items = append(b.result.Receipt.Items, items...)
}

func (b *builder) warn(text string) { b.result.Warnings = append(b.result.Warnings, text) }
