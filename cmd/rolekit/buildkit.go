package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"rolekit/images"
)

// withBuildKit adds the flags for a role that has steps or a Dockerfile.
func (f *planFlags) withBuildKit() *planFlags {
	builder, flags := &images.BuildKit{Secrets: map[string][]byte{}}, f.cmd.Flags()
	f.builder, f.options.Builder = builder, builder
	flags.StringVar(&builder.Address, "buildkit", "", "run steps on the BuildKit at this `ADDRESS`, or docker for Docker's own (default $BUILDKIT_HOST)")
	flags.StringVar(&builder.TLSDir, "buildkit-tls", "", "reach it with the ca.pem, cert.pem and key.pem in this `DIR` (default $BUILDKIT_TLS_DIR)")
	flags.Var(secretFlag(builder.Secrets), "secret", "give steps the variable `NAME`; or id=NAME,env=VARIABLE or id=NAME,src=FILE")
	flags.StringArrayVar(&builder.CacheFrom, "cache-from", nil, "take BuildKit's cache from a registry's `REF`")
	flags.StringArrayVar(&builder.CacheTo, "cache-to", nil, "push BuildKit's cache to a registry's `REF`")
	flags.BoolVar(&builder.NoCache, "no-cache", false, "run the steps and the Dockerfile again")
	return f
}

func (f *planFlags) finishBuildKit() {
	if builder := f.builder; builder != nil {
		builder.Address, builder.TLSDir = cmp.Or(builder.Address, os.Getenv("BUILDKIT_HOST")), cmp.Or(builder.TLSDir, os.Getenv("BUILDKIT_TLS_DIR"))
		builder.Progress = f.options.Progress
	}
}

// secretFlag is explicit on purpose: a role from someone else must not help itself to the environment.
type secretFlag map[string][]byte

func (secretFlag) String() string { return "" }
func (secretFlag) Type() string   { return "NAME" }

func (s secretFlag) Set(text string) (err error) {
	fields := map[string]string{"id": text}
	if strings.Contains(text, "=") {
		for field := range strings.SplitSeq(text, ",") {
			key, value, _ := strings.Cut(field, "=")
			if fields[strings.Replace(key, "source", "src", 1)] = value; !strings.Contains(" id env src source type ", " "+key+" ") {
				return errors.New("write NAME, id=NAME,env=VARIABLE or id=NAME,src=FILE; a value does not belong on a command line")
			}
		}
	}
	name, variable := fields["id"], cmp.Or(fields["env"], fields["id"])
	if fields["src"] != "" {
		s[name], err = os.ReadFile(fields["src"])
	} else if s[name] = []byte(os.Getenv(variable)); len(s[name]) == 0 {
		err = fmt.Errorf("the variable %s is not set", variable)
	}
	return err
}
