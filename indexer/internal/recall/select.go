package recall

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Selection is a part of an original. The zero one is all of it.
type Selection struct {
	first, last int
	pattern     *regexp.Regexp
}

// Select takes lines as "10-40", "10-" or "10", and a regular expression. Either may be empty.
func Select(lines, pattern string) (s Selection, err error) {
	if lines != "" {
		from, to, isRange := strings.Cut(lines, "-")
		s.first, err = strconv.Atoi(from)
		if s.last = s.first; isRange && to == "" {
			s.last = math.MaxInt
		} else if isRange && err == nil {
			s.last, err = strconv.Atoi(to)
		}
		if err != nil || s.first < 1 || s.last < s.first {
			return s, fmt.Errorf("%q is not a range of lines; write one such as 10-40, or 10- for the rest", lines)
		}
	}
	if pattern != "" {
		s.pattern, err = regexp.Compile(pattern)
	}
	return s, err
}

// Copy writes a part of an original, byte for byte. A line that a pattern has found follows its number.
func (s Store) Copy(out io.Writer, id string, part Selection) error {
	return s.read(id, func(original io.Reader) error {
		if part == (Selection{}) {
			_, err := io.Copy(out, original)
			return err
		}
		buffered := bufio.NewWriter(out)
		return errors.Join(part.copyLines(buffered, bufio.NewReader(original), id), buffered.Flush())
	})
}

func (s Selection) copyLines(out *bufio.Writer, original *bufio.Reader, id string) error {
	for number := 1; s.last == 0 || number <= s.last; number++ {
		line, err := original.ReadBytes('\n')
		switch {
		case len(line) == 0 && errors.Is(err, io.EOF) && number <= s.first:
			return fmt.Errorf("%s has %d lines; ask for some of those", id, number-1)
		case len(line) == 0 && errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case number < s.first:
		case s.pattern == nil:
			_, _ = out.Write(line) // Flush reports it
		case s.pattern.Match(bytes.TrimRight(line, "\r\n")):
			fmt.Fprintf(out, "%d:%s", number, line)
		}
	}
	return nil
}
