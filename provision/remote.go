package provision

import (
	"fmt"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// remoteTransport logs in to a remote server with the variables that it names.
func remoteTransport(server Server) (mcp.Transport, error) {
	login := headers{}
	add := func(header, prefix, variable string) error {
		if login[header] = prefix + os.Getenv(variable); os.Getenv(variable) == "" {
			return fmt.Errorf("%s is not set; agents read the server's login from it", variable)
		}
		return nil
	}
	if server.Bearer != "" {
		if err := add("Authorization", "Bearer ", server.Bearer); err != nil {
			return nil, err
		}
	}
	for header, variable := range server.Headers {
		if err := add(header, "", variable); err != nil {
			return nil, err
		}
	}
	// A redirect would take the login to another host.
	client := &http.Client{Transport: login, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}, nil
}

type headers map[string]string

func (h headers) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(request)
}
