package testbed

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"rolekit/internal/filetree"
)

// Server serves files on loopback.
type Server struct {
	*httptest.Server
	mu       sync.Mutex
	files    map[string][]byte
	requests []string
	// Intercept, if set, may answer a request in the server's place.
	Intercept func(http.ResponseWriter, *http.Request) bool
}

// Serve starts a Server for the length of the test.
func (b *Bed) Serve() *Server {
	s := &Server{files: map[string][]byte{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		content, found := s.files[r.URL.Path]
		s.requests = append(s.requests, r.URL.Path)
		s.mu.Unlock()
		switch {
		case s.Intercept != nil && s.Intercept(w, r):
		case found:
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
		default:
			http.NotFound(w, r)
		}
	}))
	b.Cleanup(s.Close)
	return s
}

// Put serves content at a path, or with nil stops serving it.
func (s *Server) Put(path string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[path] = content; content == nil {
		delete(s.files, path)
	}
}

// Get returns what is served at a path.
func (s *Server) Get(path string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files[path]
}

// Requests counts the requests for a path.
func (s *Server) Requests(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Count("\n"+strings.Join(s.requests, "\n\n")+"\n", "\n"+path+"\n")
}

// Program returns a script that prints text.
func Program(text string) filetree.File {
	return filetree.Bytes([]byte("#!/bin/sh\necho "+text+"\n"), 0o755)
}

// Text returns a plain file.
func Text(format string, args ...any) filetree.File {
	return filetree.Bytes(fmt.Appendf(nil, format, args...), 0o644)
}

// Tar returns files as a tar archive, whatever their names.
func Tar(files filetree.Tree) []byte {
	var archive bytes.Buffer
	if err := files.WriteTar(&archive, time.Unix(0, 0)); err != nil {
		panic(err)
	}
	return archive.Bytes()
}

// Gzip compresses content.
func Gzip(content []byte) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, _ = compressor.Write(content)
	_ = compressor.Close()
	return packed.Bytes()
}

// JSON encodes a document.
func JSON[Document any](document Document) []byte {
	content, err := json.Marshal(document)
	if err != nil {
		panic(err)
	}
	return content
}

// Published dates a mock's release: one with the minor version 2 came out an hour ago, and any other last year.
func Published(version string) time.Time {
	if strings.Contains(version, ".2.") {
		return time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
	}
	return time.Now().AddDate(-1, 0, 0).UTC().Truncate(time.Second)
}
