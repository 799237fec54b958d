package shapes

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// JSON drops the layout of some values. A list of objects with the same keys becomes a table: the keys, and then a line for each.
// Keys stay in their order, and numbers and strings as they were written.
func JSON(in []string, out *lines.Text) bool {
	if first := strings.TrimSpace(in[0]); first == "" || first[0] != '{' && first[0] != '[' {
		return false
	}
	values := valuesIn(strings.Join(in, "\n"))
	rows := values
	if len(values) == 1 && values[0][0] == '[' {
		rows = members(values[0])
	}
	if len(rows) > 1 && lossless(tabulate, untabulate)(rows, out) {
		return true
	}
	out.Lines = nil
	for _, value := range values {
		out.Keep(fold(value, 0)...)
	}
	return len(values) > 0 && slices.Equal(valuesIn(out.String()), values)
}

// valuesIn returns the compact form of each value in a stream, or nil if that holds anything else.
func valuesIn(text string) (values []string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	for decoder.More() {
		var value json.RawMessage
		var compact bytes.Buffer
		if decoder.Decode(&value) != nil || json.Compact(&compact, value) != nil {
			return nil
		}
		values = append(values, compact.String())
	}
	if strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		return nil
	}
	return values
}

// members splits a compact list into its items, and an object into its keys and values by turns.
func members(value string) (parts []string) {
	depth, start, isInString := 0, 1, false
	for i := 1; i < len(value); i++ {
		switch c := value[i]; {
		case isInString && c == '\\':
			i++
		case c == '"':
			isInString = !isInString
		case isInString:
		case depth == 0 && (c == ',' || c == ':' || i == len(value)-1) && i > start:
			parts, start = append(parts, value[start:i]), i+1
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return parts
}

// fold breaks a long value between its members, so that a budget of lines has something to hold on to.
func fold(value string, depth int) (folded []string) {
	const longest, deepest = 400, 16
	if len(value) <= longest || depth == deepest || value[0] != '{' && value[0] != '[' {
		return []string{value}
	}
	parts, line := members(value), value[:1]
	for i, part := range parts {
		ending := ","
		if i == len(parts)-1 {
			ending = value[len(value)-1:]
		} else if value[0] == '{' && i%2 == 0 {
			ending = ":"
		}
		inner := fold(part, depth+1)
		if inner[0] = line + inner[0]; len(inner) > 1 {
			folded = append(folded, inner[:len(inner)-1]...)
		}
		if line = inner[len(inner)-1] + ending; ending == "," && len(line) > longest/2 {
			folded, line = append(folded, line), ""
		}
	}
	return append(folded, line)
}

// tabulate writes the keys of the first object, and the values of each. If another has other keys, it does not read back.
func tabulate(objects []string) (table []string) {
	for _, object := range objects {
		var keys, values []string
		for i, part := range members(object) {
			if i%2 == 0 {
				keys = append(keys, part)
			} else {
				values = append(values, part)
			}
		}
		if table == nil {
			table = []string{strings.Join(keys, ",")}
		}
		table = append(table, strings.Join(values, ","))
	}
	return table
}

func untabulate(table []string) (objects []string) {
	keys := members("[" + table[0] + "]")
	for _, row := range table[1:] {
		values := members("[" + row + "]")
		if len(values) != len(keys) {
			return nil
		}
		for i := range values {
			values[i] = keys[i] + ":" + values[i]
		}
		objects = append(objects, "{"+strings.Join(values, ",")+"}")
	}
	return objects
}
