package engine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"net/http"
)

type embeddingsRequest struct {
	Model  string `json:"model"`
	Input  inputs `json:"input"`
	Format string `json:"encoding_format"`
}

// inputs are one text, or a list of them.
type inputs []string

func (i *inputs) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*i = inputs{one}
		return nil
	}
	if json.Unmarshal(data, (*[]string)(i)) != nil {
		return errors.New("input must be a text or a list of texts")
	}
	return nil
}

// embeddingList holds each vector as a list of numbers, or as base64, which OpenAI's clients ask for by default.
type embeddingList[V []float32 | string] struct {
	Object string         `json:"object"`
	Model  string         `json:"model"`
	Data   []embedding[V] `json:"data"`
	Usage  usage          `json:"usage"`
}

type embedding[V []float32 | string] struct {
	Object string `json:"object"`
	Index  int    `json:"index"`
	Vector V      `json:"embedding"`
}

func (e *Engine) embed(w http.ResponseWriter, r *http.Request) {
	var asked embeddingsRequest
	if refused := readJSON(w, r, &asked); refused != nil {
		refused.write(w)
		return
	}
	if refused := e.refuseUnknownModel(asked.Model); refused != nil {
		refused.write(w)
		return
	}
	if len(asked.Input) == 0 {
		badRequest("input must not be empty.").write(w)
		return
	}
	asked.Model = cmp.Or(asked.Model, e.names()[0])
	if asked.Format == "base64" {
		writeJSON(w, http.StatusOK, embedAll(asked, base64VectorOf))
		return
	}
	writeJSON(w, http.StatusOK, embedAll(asked, vectorOf))
}

func embedAll[V []float32 | string](asked embeddingsRequest, vector func(text string) V) embeddingList[V] {
	list := embeddingList[V]{Object: "list", Model: asked.Model}
	for i, text := range asked.Input {
		list.Data = append(list.Data, embedding[V]{"embedding", i, vector(text)})
		list.Usage.PromptTokens += countTokens(text)
	}
	list.Usage.TotalTokens = list.Usage.PromptTokens
	return list
}

// vectorOf has length 1, and is the same for the same text. It means nothing.
func vectorOf(text string) []float32 {
	var vector []float32
	var squares float64
	for _, b := range sha256.Sum256([]byte(text)) {
		value := float64(b) - 127.5
		vector = append(vector, float32(value))
		squares += value * value
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}

func base64VectorOf(text string) string {
	var packed bytes.Buffer
	_ = binary.Write(&packed, binary.LittleEndian, vectorOf(text)) // a buffer takes any numbers
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}
