// Package download fetches over HTTP, with retries that resume where they stopped.
package download

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"rolekit/internal/command"
	"rolekit/internal/progress"
)

const (
	attempts       = 4
	firstPause     = 200 * time.Millisecond
	longestPause   = 20 * time.Second
	connectTimeout = 5 * time.Second
	// How long a server may stay silent. A caching mirror fetches a whole file before it answers.
	usualPatience    = 90 * time.Second
	optionalPatience = 6 * time.Second

	maxFileSize     = 8 << 30
	maxMetadataSize = 128 << 20
)

// Client downloads. Its copies share connections.
type Client struct {
	http      *http.Client
	progress  *progress.Reporter
	impatient bool
}

// Request is an address and the headers that it needs.
type Request struct {
	URL    string
	Header http.Header
	Proxy  string // replaces the environment's
	// IfRefused says what the user can do about a 401 or 403.
	IfRefused string
}

type proxyKey struct{}

// New returns a Client that honours the proxy and certificate variables of the environment.
func New(reporter *progress.Reporter) Client {
	transport := &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) {
			if proxy, _ := request.Context().Value(proxyKey{}).(string); proxy != "" {
				return url.Parse(proxy)
			}
			return http.ProxyFromEnvironment(request)
		},
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 8,
		DisableCompression:  true, // a digest is of the bytes as served
	}
	return Client{progress: reporter, http: &http.Client{Transport: transport, CheckRedirect: checkRedirect}}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > 10 {
		return errors.New("too many redirects")
	}
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
	}
	return nil
}

// Impatient returns a client that gives up on a silent host within seconds.
func (c Client) Impatient() Client {
	c.impatient = true
	return c
}

// Bytes returns a small document.
func (c Client) Bytes(ctx context.Context, request Request) ([]byte, error) {
	var body bytes.Buffer
	c.progress = nil
	err := c.copy(ctx, request, "", &sink{out: &body, limit: maxMetadataSize})
	return body.Bytes(), err
}

// JSON returns a decoded document.
func JSON[Document any](ctx context.Context, client Client, request Request) (Document, error) {
	var document Document
	body, err := client.Bytes(ctx, request)
	if err == nil {
		if err = json.Unmarshal(body, &document); err != nil {
			err = Unavailablef("%s did not answer with the expected JSON: %w", redact(request.URL), err)
		}
	}
	return document, err
}

// Copy writes a file to out, showing progress under label.
func (c Client) Copy(ctx context.Context, request Request, label string, out io.Writer) error {
	return c.copy(ctx, request, label, &sink{out: out, limit: maxFileSize})
}

func (c Client) copy(ctx context.Context, request Request, label string, out *sink) error {
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 3*pause {
		before := out.written
		err := c.try(ctx, request, label, out)
		var passing passingError
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case out.err != nil:
			return out.err
		case !errors.As(err, &passing):
			return err
		case out.written > before: // only attempts that get nowhere count
			attempt, pause = 1, firstPause
		case attempt == attempts:
			return Unavailablef("%s: %w, %d times", redact(request.URL), err, attempts)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(max(pause, passing.wait), longestPause)):
		}
	}
}

// passingError is trouble that another attempt may not meet.
type passingError struct {
	error
	wait time.Duration
}

func (c Client) try(ctx context.Context, request Request, label string, out *sink) error {
	patience := usualPatience
	if c.impatient {
		patience = optionalPatience
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, proxyKey{}, request.Proxy))
	defer cancel()
	silence := time.AfterFunc(patience, cancel)
	defer silence.Stop()
	out.heard = func() { silence.Reset(patience) }

	get, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL, nil)
	if err != nil || get.URL.Host == "" || get.URL.Scheme != "http" && get.URL.Scheme != "https" {
		return fmt.Errorf("%s is not an http or https address", redact(request.URL))
	}
	maps.Copy(get.Header, request.Header)
	get.Header.Set("User-Agent", "rolekit/"+command.Version)
	if out.written > 0 {
		get.Header.Set("Range", fmt.Sprintf("bytes=%d-", out.written))
	}
	response, err := c.http.Do(get)
	if err != nil {
		return c.connectError(get.URL.Host, err, patience)
	}
	defer response.Body.Close()
	if err := statusError(response, request); err != nil {
		return err
	}
	if out.skip = 0; response.StatusCode != http.StatusPartialContent {
		out.skip = out.written // the server starts over
	}
	body, done := c.progress.Track(label, response.ContentLength, response.Body)
	defer done()
	if _, err := io.Copy(out, body); err != nil {
		return passingError{error: fmt.Errorf("the download was cut after %d bytes", out.written)}
	}
	return nil
}

func (c Client) connectError(host string, err error, patience time.Duration) error {
	var network net.Error
	silent := errors.Is(err, context.Canceled) || errors.As(err, &network) && network.Timeout()
	err = cmp.Or(errors.Unwrap(err), err) // without the address, which may hold a password
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("no answer in %s", patience)
	}
	var dns *net.DNSError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &certificate):
		return Unavailablef("cannot trust %s: %w; name your company's CA bundle in SSL_CERT_FILE", host, err)
	case errors.As(err, &dns) && (dns.IsNotFound || c.impatient):
		return Unavailablef("cannot reach %s: its name does not resolve", host)
	case silent && c.impatient:
		return Unavailablef("cannot reach %s: %w", host, err)
	}
	return passingError{error: err}
}

func statusError(response *http.Response, request Request) error {
	address := request.URL
	switch status := response.StatusCode; {
	case status == http.StatusOK || status == http.StatusPartialContent:
		return nil
	case status == http.StatusNotFound || status == http.StatusGone:
		return NotFoundf("%s: %s", redact(address), response.Status)
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return passingError{errors.New(response.Status), time.Duration(seconds) * time.Second}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return Unavailablef("%s: %s; %s", redact(address), response.Status, cmp.Or(request.IfRefused, "check the login for this host"))
	}
	return Unavailablef("%s: %s", redact(address), response.Status)
}

// redact drops the parts of an address that can hold a secret.
func redact(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "the configured address"
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}

// sink joins the bodies of several attempts into one stream.
type sink struct {
	out                  io.Writer
	limit, written, skip int64
	heard                func()
	err                  error // ours, not the network's
}

func (s *sink) Write(data []byte) (int, error) {
	s.heard()
	skipped := min(s.skip, int64(len(data)))
	s.skip -= skipped
	var n int
	n, s.err = s.out.Write(data[skipped:])
	if s.written += int64(n); s.written > s.limit {
		s.err = fmt.Errorf("the download is over the limit of %d MiB", s.limit>>20)
	}
	return int(skipped) + n, s.err
}
