// Package recall ranks passages of a project's memory, plans, docs and past
// tasks by how well they match some words and, with an embeddings server, their meaning.
package recall

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/recorder/internal/database"
)

// Source is the kind of place that a passage comes from.
type Source string

// The sources.
const (
	Memory Source = "memory"
	Plan   Source = "plan"
	Doc    Source = "doc"
	Task   Source = "task"
	// Day and Story are what guard memory distill has made of tasks.
	Day   Source = "day"
	Story Source = "story"
)

// Passage is a memory entry, a section of a Markdown file, or a task.
type Passage struct {
	Source Source `json:"source"`
	// Path is from the project root. A task has its id instead, and a summary that of its last task.
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	Task  string `json:"task,omitempty"`
	Title string `json:"title"`
	Text  string `json:"text"`
	// Excerpt is from the line of Text that has the most of the words.
	Excerpt string `json:"excerpt"`

	// until is a decision's last day, which may pass while the index stays as it is.
	until string
}

// Result is what a search found.
type Result struct {
	// Passages are the best first.
	Passages []Passage
	// Indexed lists the files that had changed, and so were read.
	Indexed []string
	// Warnings name what could not be searched.
	Warnings []string
}

// DefaultLimit is how many passages to give where the caller names no number.
const DefaultLimit = 8

// Search returns up to limit passages that hold any of the query's words, or are close to its meaning.
func Search(ctx context.Context, project git.Project, query string, limit int) (Result, error) {
	terms := queryTerms(query)
	if len(terms) == 0 {
		return Result{}, errors.New("there is no word to look for")
	}
	versions, err := documents(ctx, project)
	if err != nil {
		return Result{}, fmt.Errorf("list the project's Markdown files: %w", err)
	}
	var result Result
	db, err := currentIndex(ctx, project, versions, &result)
	if err != nil {
		return Result{}, err
	}
	defer db.Close()
	var near []int64
	settings, _, err := policy.LoadUser()
	if settings.Embeddings.URL != "" {
		near, err = byMeaning(ctx, db, settings.Embeddings, query)
	}
	if err != nil {
		result.Warnings = append(result.Warnings, err.Error())
	}

	// Tasks enter the index for this search alone, so that what guard prune has
	// removed cannot live on here.
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = tx.Rollback() }()
	tasks, err := recordPassages(project, terms)
	if err != nil {
		result.Warnings = append(result.Warnings, "past tasks were left out: "+err.Error())
	}
	if err := insert(tx, tasks); err != nil {
		return Result{}, err
	}
	result.Passages, err = rank(tx, terms, near, limit, time.Now())
	return result, err
}

// rank fuses the passages that hold the terms with those that are near in meaning.
func rank(tx *sql.Tx, terms []string, near []int64, limit int, now time.Time) ([]Passage, error) {
	today := now.Format(time.DateOnly)
	matching, err := byKeywords(tx, terms, max(limit, candidates), today)
	if err != nil {
		return nil, err
	}
	passages := []Passage{}
	for _, id := range fuse(limit, matching, near) {
		var p Passage
		err := tx.QueryRow("SELECT source, path, line, task, title, text, until FROM passages WHERE id = ?", id).
			Scan(&p.Source, &p.Path, &p.Line, &p.Task, &p.Title, &p.Text, &p.until)
		if errors.Is(err, sql.ErrNoRows) {
			continue // Another search has read its file again meanwhile.
		} else if err != nil {
			return nil, err
		}
		if p.until != "" && p.until < today {
			p.Title = "(no longer holds) " + p.Title
		}
		p.Excerpt = excerpt(p.Text, terms)
		passages = append(passages, p)
	}
	return passages, nil
}

// byKeywords weighs a title thrice, what was decided above what was merely written,
// and what no longer holds below both.
func byKeywords(tx *sql.Tx, terms []string, limit int, today string) (ids []int64, err error) {
	var id int64
	err = database.EachRow(tx, []any{&id}, func() { ids = append(ids, id) }, `
		SELECT p.id FROM words JOIN passages p ON p.id = words.rowid
		WHERE words MATCH ?
		ORDER BY bm25(words, 3, 1) * CASE
			WHEN p.until <> '' AND p.until < ? THEN 0.75 WHEN p.source = 'memory' THEN 1.5 WHEN p.source = 'plan' THEN 1.25 ELSE 1
		END, p.id
		LIMIT ?`, anyOf(terms), today, limit)
	return ids, err
}
