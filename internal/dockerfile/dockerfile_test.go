package dockerfile

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

func TestImagesAreThoseThatArePulled(t *testing.T) {
	instructions, err := Parse("Dockerfile", `ARG BASE=debian:12
ARG OTHER
from --platform=$BUILDPLATFORM ${BASE} as Build
FROM ${OTHER:-alpine}:3
COPY --from=build /a /a
COPY --from=0 /a /a
COPY --from=tools:1 /a /a
RUN --mount=type=bind,from=data:2,target=/d true
FROM scratch
`, map[string]string{"BASE": "debian:13"})
	if got := fmt.Sprint(Images(instructions), err); got != "[debian:13 alpine:3 tools:1 data:2] <nil>" {
		t.Error(got)
	}
}

func TestAnyTextParsesOrNamesALine(t *testing.T) {
	word := rapid.SampledFrom([]string{"FROM", "RUN", "ENV", "ARG", "COPY", "a", "a=b", "AS", "--from=", "${", "$a", `"`, "<<END", "END", "[", "]", "\\\n", "\n", "\n", "#"})
	seeded.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(word, 0, 15).Draw(rt, "words"), " ")
		instructions, err := Parse("Dockerfile", text, nil)
		if err != nil && !strings.HasPrefix(err.Error(), "Dockerfile:") || len(LastStage(instructions))+len(Images(instructions)) > 2*len(text) {
			rt.Fatalf("%q: %v, %v", text, instructions, err)
		}
	})
}
