package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"rolekit/internal/models"
)

// mostBatchTokens keeps a batch's attention within the processor's cache, and its memory small.
const mostBatchTokens = 1024

// longestQuery is in tokens.
const longestQuery = 128

// sequence is a text's tokens. The model attends to the first of them.
type sequence struct {
	ids      []int64
	attended int
	index    int // of the text
}

func (m *model) encode(request models.Request) ([][][]float32, error) {
	sequences := make([]sequence, len(request.Texts))
	most := m.MaxTokens
	if request.IsQuery {
		most = longestQuery
	}
	for i, text := range request.Texts {
		if m.late != nil {
			sequences[i] = m.late.sequence(m.tokenizer, text, request.IsQuery, most)
		} else {
			ids := m.tokenizer.Encode(text, most)
			sequences[i] = sequence{ids: ids, attended: len(ids)}
		}
		sequences[i].index = i
	}
	// Texts of a like length go together, as all are padded to the longest.
	slices.SortStableFunc(sequences, func(a, b sequence) int { return len(b.ids) - len(a.ids) })
	vectors := make([][][]float32, len(sequences))
	for len(sequences) > 0 {
		batch := sequences[:min(len(sequences), m.BatchSize, max(mostBatchTokens/len(sequences[0].ids), 1))]
		tokens, err := m.run(batch)
		if err != nil {
			return nil, err
		}
		for i, s := range batch {
			vectors[s.index] = m.reduce(s, tokens[i], request.IsQuery)
		}
		sequences = sequences[len(batch):]
	}
	return vectors, nil
}

// run returns a vector for each token of each sequence. The first is the longest.
func (m *model) run(batch []sequence) (tokens [][][]float32, err error) {
	length := len(batch[0].ids)
	inputs, outputs := make([]ort.Value, 0, len(m.inputs)), []ort.Value{nil}
	defer func() {
		for _, value := range slices.Concat(inputs, outputs) {
			if value != nil {
				err = errors.Join(err, value.Destroy())
			}
		}
	}()
	for _, name := range m.inputs {
		data := make([]int64, len(batch)*length) // any other input, such as token_type_ids, is all zeros
		for i, s := range batch {
			switch name {
			case "input_ids":
				copy(data[i*length:], s.ids)
			case "attention_mask":
				copy(data[i*length:], slices.Repeat([]int64{1}, s.attended))
			}
		}
		tensor, err := ort.NewTensor(ort.NewShape(int64(len(batch)), int64(length)), data)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, tensor)
	}
	if err := m.session.Run(inputs, outputs); err != nil {
		return nil, err
	}
	output, isFloat := outputs[0].(*ort.Tensor[float32])
	shape := outputs[0].GetShape()
	if !isFloat || len(shape) != 3 || shape[0] != int64(len(batch)) || shape[1] != int64(length) || shape[2] == 0 {
		return nil, fmt.Errorf("its first output has the shape %v, and should be a vector of floats for each token", shape)
	}
	all := slices.Collect(slices.Chunk(slices.Clone(output.GetData()), int(shape[2])))
	for i, s := range batch {
		tokens = append(tokens, all[i*length:][:len(s.ids)])
	}
	return tokens, nil
}

// reduce returns the tokens that late interaction compares, at length 1, or else their sum.
func (m *model) reduce(s sequence, tokens [][]float32, isQuery bool) (kept [][]float32) {
	if m.late == nil {
		for _, token := range tokens[1:] {
			for i, number := range token {
				tokens[0][i] += number
			}
		}
		return tokens[:1]
	}
	for i, token := range tokens {
		if isQuery || i < 2 || !m.late.isSkipped[s.ids[i]] {
			kept = append(kept, normalise(token))
		}
	}
	return kept
}

func normalise(vector []float32) []float32 {
	var squares float32
	for _, number := range vector {
		squares += number * number
	}
	for i := range vector {
		vector[i] /= max(float32(math.Sqrt(float64(squares))), math.SmallestNonzeroFloat32)
	}
	return vector
}
