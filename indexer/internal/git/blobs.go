package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// EachBlob gives use the content that some files have in a commit. It passes over those above a size.
func (r Repository) EachBlob(ctx context.Context, commit string, names []string, maxSize int, use func(name string, content []byte)) error {
	var requests strings.Builder
	var asked []string
	for _, name := range names {
		if !strings.ContainsAny(name, "\r\n") { // a request is one line
			asked = append(asked, name)
			fmt.Fprintf(&requests, "%s:./%s\n", commit, name)
		}
	}
	cmd := r.command(ctx, "cat-file", "--batch=%(objectsize)")
	cmd.Stdin = strings.NewReader(requests.String())
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	output := bufio.NewReader(pipe)
	for _, name := range asked {
		header, _ := output.ReadString('\n')
		size, notFound := strconv.Atoi(strings.TrimSpace(header))
		switch {
		case notFound != nil:
		case size > maxSize:
			_, err = output.Discard(size + 1)
		default:
			content := make([]byte, size+1)
			if _, err = io.ReadFull(output, content); err == nil {
				use(name, content[:size])
			}
		}
	}
	return errors.Join(err, cmd.Wait())
}
