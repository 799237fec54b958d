package mirrors

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// WithLogin returns address with the login that a netrc file has for it.
// The user's ~/.netrc is read after the given files.
func WithLogin(address string, files ...string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil {
		return address
	}
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(home, ".netrc"))
	}
	for _, file := range files {
		content, _ := os.ReadFile(file)
		if login := findLogin(strings.Fields(string(content)), parsed); login != nil {
			parsed.User = login
			return parsed.String()
		}
	}
	return address
}

func findLogin(words []string, address *url.URL) *url.Userinfo {
	var login string
	matches := false
	for i := 0; i+1 < len(words); i++ {
		switch value := words[i+1]; words[i] {
		case "default":
			matches = false
		case "machine":
			// apt's variant may give a scheme and a path. Without a scheme, a password travels only encrypted.
			machine, hasScheme := strings.CutPrefix(value, address.Scheme+"://")
			host, prefix, _ := strings.Cut(machine, "/")
			matches = (hasScheme || address.Scheme == "https") && (host == address.Host || host == address.Hostname()) &&
				strings.HasPrefix(address.Path+"/", "/"+prefix)
			i++
		case "login":
			login = value
			i++
		case "password":
			if i++; matches {
				return url.UserPassword(login, value)
			}
		}
	}
	return nil
}
