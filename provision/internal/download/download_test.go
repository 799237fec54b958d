package download

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func serve(t *testing.T, handle func(attempt int, w http.ResponseWriter, r *http.Request)) string {
	var attempts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(int(attempts.Add(1)), w, r) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestCutDownloadGoesOn(t *testing.T) {
	content := strings.Repeat("0123456789", 1000)
	for _, honoursRange := range []bool{true, false} {
		address := serve(t, func(attempt int, w http.ResponseWriter, r *http.Request) {
			switch {
			case attempt == 1:
				w.Header().Set("Content-Length", strconv.Itoa(len(content)))
				_, _ = w.Write([]byte(content[:4003]))
			case attempt == 2:
				w.WriteHeader(http.StatusTooManyRequests)
			case r.Header.Get("Range") != "bytes=4003-":
				t.Errorf("asked for %q", r.Header.Get("Range"))
			case honoursRange:
				http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
			default:
				_, _ = w.Write([]byte(content))
			}
		})
		var got bytes.Buffer
		if err := New(nil).Copy(t.Context(), Request{URL: address}, "file", &got); err != nil || got.String() != content {
			t.Errorf("got %d bytes, %v", got.Len(), err)
		}
	}
}

func TestRefusalsAreClassifiedAndHideSecrets(t *testing.T) {
	for status, wantAttempts := range map[int]int32{http.StatusNotFound: 1, http.StatusForbidden: 1, http.StatusBadGateway: attempts} {
		var seen atomic.Int32
		address := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
			seen.Add(1)
			w.WriteHeader(status)
		})
		_, err := New(nil).Bytes(t.Context(), Request{URL: strings.Replace(address, "//", "//me:secret@", 1) + "/f?token=secret"})
		if !errors.Is(err, ErrUnavailable) || errors.Is(err, ErrNotFound) != (status == http.StatusNotFound) || strings.Contains(err.Error(), "secret") || seen.Load() != wantAttempts {
			t.Errorf("%d: %v after %d attempts", status, err, seen.Load())
		}
	}
}

func TestTokenDoesNotFollowARedirect(t *testing.T) {
	storage := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			_, _ = w.Write([]byte("anonymous"))
		}
	})
	api := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, storage, http.StatusFound) })
	if got, err := New(nil).Bytes(t.Context(), Request{URL: api, Header: http.Header{"Authorization": {"token"}}}); err != nil || string(got) != "anonymous" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestImpatientClientGivesUpOnSilenceAtOnce(t *testing.T) {
	address := serve(t, func(attempt int, _ http.ResponseWriter, r *http.Request) {
		if attempt > 1 {
			t.Error("a silent host was tried again")
		}
		<-r.Context().Done()
	})
	if _, err := New(nil).Impatient().Bytes(t.Context(), Request{URL: address}); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "no answer in 6s") {
		t.Error(err)
	}
}
