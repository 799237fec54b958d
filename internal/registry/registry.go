// Package registry reaches OCI registries with Docker's credentials, and outlasts their passing faults.
package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"rolekit/internal/command"
)

const (
	attempts     = 5
	firstPause   = 200 * time.Millisecond
	longestPause = 20 * time.Second
	// patience is how long a registry may stay silent, which it is while it checks a large layer.
	patience = 3 * time.Minute
)

// Client is one connection pool, and the options that every call takes.
type Client struct {
	transport http.RoundTripper
	logins    *logins
}

// New returns a Client that honours the proxy and certificate variables of the environment.
func New() Client {
	pool := remote.DefaultTransport.(*http.Transport).Clone()
	pool.ResponseHeaderTimeout = patience
	return Client{polite{pool}, &logins{known: map[string]authn.Authenticator{}}}
}

// Options turn the library's own retries off: Retry repeats a whole call, which also mends a cut body.
func (c Client) Options(ctx context.Context, more ...remote.Option) []remote.Option {
	return append([]remote.Option{
		remote.WithContext(ctx), remote.WithTransport(c.transport), remote.WithAuthFromKeychain(c.logins), remote.WithUserAgent("rolekit/" + command.Version),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}), remote.WithRetryStatusCodes(), remote.WithRetryPredicate(func(error) bool { return false }),
	}, more...)
}

// logins asks Docker's configuration once for each repository: a credential helper may prompt.
type logins struct {
	mu    sync.Mutex
	known map[string]authn.Authenticator
}

func (l *logins) Resolve(target authn.Resource) (authn.Authenticator, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.known[target.String()] == nil {
		login, err := authn.DefaultKeychain.Resolve(target)
		if err != nil {
			return nil, fmt.Errorf("Docker's credentials for %s: %w", target.RegistryStr(), err) //nolint:staticcheck // a proper noun
		}
		l.known[target.String()] = login
	}
	return l.known[target.String()], nil
}

// polite waits for as long as a registry asks before it hands a refusal on.
type polite struct{ http.RoundTripper }

func (p polite) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, connectionError{err}
	}
	if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); isPassingStatus(response.StatusCode) {
		pause(request.Context(), time.Duration(seconds)*time.Second)
	}
	response.Body = body{response.Body}
	return response, nil
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(min(length, longestPause)):
	}
}

// Retry repeats a call for as long as its fault may pass, and says what to do about one that stays.
func Retry(ctx context.Context, at name.Registry, call func() error) error {
	for attempt, wait := 1, firstPause; ; attempt, wait = attempt+1, 2*wait {
		err := call()
		refusal, isRefusal := errors.AsType[*transport.Error](err)
		_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
		lookup, isLookup := errors.AsType[*net.DNSError](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case isUntrusted:
			return fmt.Errorf("cannot trust %s: %w; name its CA bundle in SSL_CERT_FILE", at, err)
		case isLookup && lookup.IsNotFound:
			return fmt.Errorf("cannot reach %s: its name does not resolve", at)
		case isRefusal && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden):
			return fmt.Errorf("%s refuses the login: %w; run `docker login %[1]s` as a user with access", at, err)
		case !isCut(err) && (!isRefusal || !isPassingStatus(refusal.StatusCode)):
			return err
		case attempt == attempts:
			return fmt.Errorf("%w, %d times", err, attempts)
		}
		pause(ctx, wait)
	}
}

func isPassingStatus(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}

// IsNotFound reports whether err is a registry's answer that it has no such thing.
func IsNotFound(err error) bool {
	refusal, isRefusal := errors.AsType[*transport.Error](err)
	return isRefusal && refusal.StatusCode == http.StatusNotFound
}
