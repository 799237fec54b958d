package sources

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"rolekit/internal/textfile"
	"rolekit/provision/internal/download"
	"rolekit/provision/internal/mirrors"
)

// npmConfig is npm's configuration. The files are read here because npm refuses to print a token.
type npmConfig struct {
	values   map[string]string
	fallback func() (string, error) // the registry that npm itself would use
}

func lazyNpmConfig(ctx context.Context) func() npmConfig {
	return sync.OnceValue(func() npmConfig {
		config := npmConfig{values: map[string]string{}, fallback: sync.OnceValues(func() (string, error) {
			npm := client{program: "npm", alternative: "name a registry in ~/.npmrc or " + mirrors.Variable("npm")}
			output, err := npm.run(ctx, "config", "get", "registry")
			return strings.TrimSpace(string(output)), err
		})}
		home, _ := os.UserHomeDir()
		config.read(cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), os.Getenv("npm_config_userconfig"), filepath.Join(home, ".npmrc")))
		config.read(".npmrc")
		for _, variable := range os.Environ() {
			name, value, _ := strings.Cut(variable, "=")
			if key, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_"); ok {
				config.values[key] = value
			}
		}
		return config
	})
}

func (c npmConfig) read(path string) {
	content, _ := os.ReadFile(path)
	for line := range strings.Lines(string(textfile.Clean(content))) {
		key, value, ok := strings.Cut(strings.TrimSpace(line), "=")
		if !ok || strings.HasPrefix(key, "#") || strings.HasPrefix(key, ";") {
			continue
		}
		if value = strings.Trim(strings.TrimSpace(value), `"'`); strings.Contains(value, "${") {
			value = os.ExpandEnv(value)
		}
		c.values[strings.ToLower(strings.TrimSpace(key))] = value
	}
}

// npmRegistry returns the address of the registry that serves a package.
func (s *Session) npmRegistry(name string) (registry string, err error) {
	config := s.npmrc()
	scope, _, _ := strings.Cut(name, "/")
	if registry = cmp.Or(s.mirrors["npm"], config.values[scope+":registry"], config.values["registry"]); registry == "" {
		registry, err = config.fallback()
	}
	return strings.TrimRight(registry, "/"), err
}

// request adds the login of the longest matching "//host/path/:" section, as npm does.
func (c npmConfig) request(address string) download.Request {
	request := download.Request{URL: address, Header: http.Header{}, Proxy: cmp.Or(c.values["https-proxy"], c.values["proxy"])}
	_, section, _ := strings.Cut(strings.ToLower(address), ":")
	for len(section) > len("//") {
		section = section[:strings.LastIndexByte(strings.TrimSuffix(section, "/"), '/')+1]
		get := func(key string) string {
			return cmp.Or(c.values[section+":"+key], c.values[strings.TrimSuffix(section, "/")+":"+key])
		}
		basic := get("_auth")
		if password, err := base64.StdEncoding.DecodeString(get("_password")); err == nil && get("username") != "" {
			basic = base64.StdEncoding.EncodeToString([]byte(get("username") + ":" + string(password)))
		}
		switch {
		case get("_authtoken") != "":
			request.Header.Set("Authorization", "Bearer "+get("_authtoken"))
			return request
		case basic != "":
			request.Header.Set("Authorization", "Basic "+basic)
			return request
		}
	}
	return request
}
