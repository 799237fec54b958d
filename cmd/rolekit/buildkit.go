package main

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/internal/command"
)

// withBuildKit adds the flags for a role that has steps or a Dockerfile.
func (f *planFlags) withBuildKit() *planFlags {
	builder, flags := &images.BuildKit{Secrets: map[string][]byte{}}, f.cmd.Flags()
	flags.StringVar(&builder.Address, "buildkit", "", "run steps on the BuildKit at this `ADDRESS`, or docker for Docker's own (default $BUILDKIT_HOST)")
	flags.StringVar(&builder.TLSDir, "buildkit-tls", "", "reach it with the ca.pem, cert.pem and key.pem in this `DIR` (default $BUILDKIT_TLS_DIR)")
	secrets := flags.StringArray("secret", nil, "give steps the variable `NAME`; or id=NAME,env=VARIABLE or id=NAME,src=FILE")
	flags.StringArrayVar(&builder.CacheFrom, "cache-from", nil, "take BuildKit's cache from a registry's `REF`")
	flags.StringArrayVar(&builder.CacheTo, "cache-to", nil, "push BuildKit's cache to a registry's `REF`")
	flags.BoolVar(&builder.NoCache, "no-cache", false, "run the steps and the Dockerfile again")
	f.options.Builder, f.cmd.PreRunE = builder, func(*cobra.Command, []string) error {
		builder.Address, builder.TLSDir = cmp.Or(builder.Address, os.Getenv("BUILDKIT_HOST")), cmp.Or(builder.TLSDir, os.Getenv("BUILDKIT_TLS_DIR"))
		builder.Progress = f.get().Progress
		for _, text := range *secrets {
			name, value, err := readSecret(text)
			if err != nil {
				return command.Usagef("--secret: %w", err)
			}
			builder.Secrets[name] = value
		}
		return nil
	}
	return f
}

// readSecret never repeats its text, which may be a value by mistake.
// Secrets are given one by one, so that a role from someone else cannot help itself to the environment.
func readSecret(text string) (name string, value []byte, err error) {
	fields := map[string]string{"id": text}
	if strings.Contains(text, "=") {
		fields = map[string]string{}
		for field := range strings.SplitSeq(text, ",") {
			key, value, _ := strings.Cut(field, "=")
			if fields[key] = value; !slices.Contains([]string{"id", "env", "src", "source", "type"}, key) {
				return "", nil, errors.New("write NAME, id=NAME,env=VARIABLE or id=NAME,src=FILE; a value does not belong on a command line")
			}
		}
	}
	if file := cmp.Or(fields["src"], fields["source"]); file != "" {
		value, err = os.ReadFile(file)
	} else if value = []byte(os.Getenv(cmp.Or(fields["env"], fields["id"]))); len(value) == 0 {
		err = errors.New("it names a variable that is not set")
	}
	return cmp.Or(fields["id"], fields["env"]), value, err
}
