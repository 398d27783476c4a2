package llamatest

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The model's shape: the smallest that llama.cpp runs.
const (
	embedding   = 64
	feedForward = 128
	heads       = 2
	contextSize = 4096
)

// GGUF's numbers for the types of values, and llama.cpp's for the types of tokens.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeString  uint32 = 8
	typeArray   uint32 = 9

	tokenNormal  int32 = 1
	tokenUnknown int32 = 2
	tokenControl int32 = 3
	tokenByte    int32 = 6
)

var words = strings.Fields("amber brook cedar dune ember fjord grove heath inlet jetty knoll ledge")

// section is a list of GGUF's entries, which the header counts.
type section struct {
	entries uint64
	data    []byte
}

func put[T any](s *section, values ...T) {
	s.data, _ = binary.Append(s.data, binary.LittleEndian, values) // fails only for types of no fixed size
}

func (s *section) text(text string) {
	put(s, uint64(len(text)))
	s.data = append(s.data, text...)
}

func (s *section) entry(name string, header ...uint32) *section {
	s.entries++
	s.text(name)
	put(s, header...)
	return s
}

// gguf returns a one-block llama with seeded random weights, which says nothing but its dozen words.
func gguf() []byte {
	tokens, kinds := []string{"<unk>", "<s>", "</s>"}, []int32{tokenUnknown, tokenControl, tokenControl}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, tokenByte)
	}
	for _, word := range words {
		tokens, kinds = append(tokens, "▁"+word), append(kinds, tokenNormal)
	}
	meta := metadata(tokens, kinds)
	index, weights := tensors(len(tokens))
	file := section{data: []byte("GGUF")}
	put(&file, uint32(3))
	put(&file, index.entries, meta.entries)
	head := slices.Concat(file.data, meta.data, index.data)
	return slices.Concat(head, make([]byte, -len(head)&31), weights.data) // weights start at a multiple of 32
}

func metadata(tokens []string, kinds []int32) (meta section) {
	meta.entry("general.architecture", typeString).text("llama")
	meta.entry("llama.context_length", typeUint32, contextSize)
	meta.entry("llama.embedding_length", typeUint32, embedding)
	meta.entry("llama.feed_forward_length", typeUint32, feedForward)
	meta.entry("llama.block_count", typeUint32, 1)
	meta.entry("llama.attention.head_count", typeUint32, heads)
	put(meta.entry("llama.attention.layer_norm_rms_epsilon", typeFloat32), float32(1e-5))
	meta.entry("tokenizer.ggml.model", typeString).text("llama")
	array := func(name string, of uint32) *section {
		put(meta.entry(name, typeArray, of), uint64(len(tokens)))
		return &meta
	}
	put(array("tokenizer.ggml.scores", typeFloat32), make([]float32, len(tokens))...)
	put(array("tokenizer.ggml.token_type", typeInt32), kinds...)
	array("tokenizer.ggml.tokens", typeString)
	for _, token := range tokens {
		meta.text(token)
	}
	return meta
}

func tensors(vocabulary int) (index, weights section) {
	random := rand.New(rand.NewPCG(1, 2))
	matrix := func(rows, columns int, scale float64) []float32 {
		values := make([]float32, rows*columns)
		for i := range values {
			values[i] = float32(random.NormFloat64() * scale)
		}
		return values
	}
	add := func(name string, values []float32, shape ...uint64) {
		put(index.entry(name+".weight", uint32(len(shape))), shape...)
		put(&index, uint32(0)) // F32
		put(&index, uint64(len(weights.data)))
		put(&weights, values...)
	}
	embeddings := matrix(vocabulary, embedding, 1)
	add("token_embd", embeddings, embedding, uint64(vocabulary))
	// Rows of zeros keep all but the words from being chosen. A word's row is its neighbour's embedding, so that
	// the model walks through its words even at temperature 0.
	others := (vocabulary - len(words)) * embedding
	ofWords := embeddings[others:]
	add("output", slices.Concat(make([]float32, others), ofWords[embedding:], ofWords[:embedding]), embedding,
		uint64(vocabulary))
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		add(name, slices.Repeat([]float32{1}, embedding), embedding)
	}
	for _, name := range []string{"q", "k", "v", "output"} {
		add("blk.0.attn_"+name, matrix(embedding, embedding, 0.02), embedding, embedding)
	}
	add("blk.0.ffn_gate", matrix(feedForward, embedding, 0.02), embedding, feedForward)
	add("blk.0.ffn_up", matrix(feedForward, embedding, 0.02), embedding, feedForward)
	add("blk.0.ffn_down", matrix(embedding, feedForward, 0.02), feedForward, embedding)
	return index, weights
}
