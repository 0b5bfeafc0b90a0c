package recall

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"

	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder/redact"
)

// vector is a text's meaning, scaled to a length of one.
type vector []float32

// closeness is the cosine of the angle between two vectors of one model.
func (v vector) closeness(other vector) (sum float64) {
	for i := range min(len(v), len(other)) {
		sum += float64(v[i]) * float64(other[i])
	}
	return sum
}

// longestAnswer is far above what a batch's vectors take.
const longestAnswer = 32 << 20

// embed asks the server for a vector of each text. It may be another machine, so secrets are taken out first,
// as they were from the passages.
func embed(ctx context.Context, server policy.Embeddings, texts []string) ([]vector, error) {
	redactor := redact.New(os.Environ())
	question := struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{Model: server.Model}
	for _, text := range texts {
		question.Input = append(question.Input, redactor.Text(text))
	}
	body, err := json.Marshal(question)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, longestAnswer)); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Status, wording.Clip(string(body), 160))
	}
	return readVectors(body, len(texts))
}

func readVectors(body []byte, count int) ([]vector, error) {
	var answer struct {
		Data []struct {
			Index     int
			Embedding vector
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil || len(answer.Data) != count {
		return nil, errors.New("its answer is not a list of one embedding for each text")
	}
	vectors := make([]vector, count)
	for _, item := range answer.Data {
		length := math.Sqrt(item.Embedding.closeness(item.Embedding))
		if item.Index < 0 || item.Index >= count || vectors[item.Index] != nil || length == 0 {
			return nil, errors.New("its answer has an empty or misnumbered embedding")
		}
		for i := range item.Embedding {
			item.Embedding[i] /= float32(length)
		}
		vectors[item.Index] = item.Embedding
	}
	return vectors, nil
}
