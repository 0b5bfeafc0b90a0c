package recall

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder/internal/database"
)

const (
	// embeddingTime is all that one search gives the server. What is left goes with the next.
	embeddingTime = 30 * time.Second
	// batchSize is small enough for a server with no GPU to finish several in that time.
	batchSize = 16
	// candidates is how many passages each ranking gives to their fusion.
	candidates = 50
)

// digest names a passage's vector, so that an edit to one entry of a file costs one embedding.
func (p Passage) digest() []byte {
	sum := sha256.Sum256([]byte(p.Title + "\n" + p.Text))
	return sum[:16]
}

// byMeaning returns the ids of the files' passages that lie closest to the query. With an
// error it may still return some: those that have their vectors.
func byMeaning(ctx context.Context, db *sql.DB, server policy.Embeddings, query string) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, embeddingTime)
	defer cancel()
	asked, err := embed(ctx, server, []string{query})
	if err != nil {
		return nil, fmt.Errorf("the embeddings server failed, so only keywords answer: %w", err)
	}
	// A server with one model takes any name for it, but two models' vectors seldom have one size.
	model := fmt.Sprint(server.Model, " ", len(asked[0]))
	left, fault := embedNew(ctx, db, server, model)
	if errors.Is(fault, context.DeadlineExceeded) {
		fault = errors.New("the next search goes on with them")
	}
	if fault != nil {
		fault = fmt.Errorf("only keywords find %s that could not be embedded yet: %w", wording.Count(left, "passage"), fault)
	}
	ids, err := closest(db, model, asked[0])
	return ids, cmp.Or(err, fault)
}

// embedNew stores a vector for each passage that has none, and returns how many are left.
func embedNew(ctx context.Context, db *sql.DB, server policy.Embeddings, model string) (left int, err error) {
	passages, err := withoutVectors(db, model)
	if err != nil {
		return 0, err
	}
	left = len(passages)
	for batch := range slices.Chunk(passages, batchSize) {
		texts := make([]string, len(batch))
		for i, p := range batch {
			// Small models refuse a text that is longer than their context.
			texts[i] = wording.Shorten(p.Title+"\n"+p.Text, 2*passageSize)
		}
		vectors, err := embed(ctx, server, texts)
		if err == nil {
			err = database.Transact(db, func(tx *database.Tx) { storeVectors(tx, model, batch, vectors) })
		}
		if err != nil {
			return left, err
		}
		left -= len(batch)
	}
	return 0, nil
}

func withoutVectors(db *sql.DB, model string) (passages []Passage, err error) {
	var p Passage
	err = database.EachRow(db, []any{&p.Title, &p.Text}, func() { passages = append(passages, p) }, `SELECT title, text FROM passages p
		WHERE NOT EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND v.model = ?)
		GROUP BY digest ORDER BY source = 'doc', id`, model)
	return passages, err
}

func storeVectors(tx *database.Tx, model string, passages []Passage, vectors []vector) {
	for i, p := range passages {
		packed, err := binary.Append(nil, binary.LittleEndian, []float32(vectors[i]))
		tx.Fail(err)
		tx.Exec("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", p.digest(), model, packed)
	}
}

func closest(db *sql.DB, model string, query vector) ([]int64, error) {
	var id int64
	var packed sql.RawBytes
	scores, stored := map[int64]float64{}, make([]float32, len(query))
	err := database.EachRow(db, []any{&id, &packed}, func() {
		if _, err := binary.Decode(packed, binary.LittleEndian, stored); err == nil && query.closeness(stored) > 0 {
			scores[id] = query.closeness(stored)
		}
	}, "SELECT p.id, v.vector FROM passages p JOIN vectors v USING (digest) WHERE v.model = ?", model)
	return highest(scores, candidates), err
}

// fuse merges rankings by rank alone, since BM25's scores and cosines share no scale.
func fuse(limit int, rankings ...[]int64) []int64 {
	// The usual constant of reciprocal rank fusion: a passage that both find beats the first of either.
	const damping = 60
	scores := map[int64]float64{}
	for _, ranking := range rankings {
		for rank, id := range ranking {
			scores[id] += 1 / float64(damping+rank)
		}
	}
	return highest(scores, limit)
}

func highest(scores map[int64]float64, limit int) []int64 {
	ids := slices.SortedFunc(maps.Keys(scores), func(a, b int64) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
	return ids[:min(limit, len(ids))]
}
