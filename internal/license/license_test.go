package license

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

func TestWhatPackagesSayBecomesSPDX(t *testing.T) {
	for stated, want := range map[string]string{
		"Expat":                                "MIT",
		"BSD-3-clause":                         "BSD-3-Clause",
		"MIT/Apache-2.0":                       "MIT OR Apache-2.0",
		"LGPL-2.1":                             "LGPL-2.1-only",
		"GPL-2+ or Artistic, and Zlib":         "(GPL-2.0-or-later OR LicenseRef-Artistic) AND Zlib",
		"GPL-3+ with Bison exception":          "GPL-3.0-or-later",
		"Apache-2.0 WITH LLVM-exception":       "Apache-2.0 WITH LLVM-exception",
		"SEE LICENSE IN LICENSE.md":            "LicenseRef-SEE-LICENSE-IN-LICENSE.md",
		"https://licences.invalid/MIT":         "LicenseRef-https-licences.invalid-MIT",
		"(MIT":                                 "LicenseRef-MIT",
		"(BSD-2-Clause or MIT) and Apache 2.0": "(BSD-2-Clause OR MIT) AND Apache-2.0",
		" ":                                    "",
	} {
		if got := Join(Normalize([]string{stated})); got != want {
			t.Errorf("%q became %q, not %q", stated, got, want)
		}
	}
}

func TestAChoiceNeedsOneAllowedLicenceAndAListNeedsAll(t *testing.T) {
	allow := []string{"mit", "BSD-*", "Apache-2.0", "GPL-2.0-or-later", "LicenseRef-public-*"}
	for stated, isAllowed := range map[string]bool{
		"MIT OR GPL-3.0-only": true, "MIT AND GPL-3.0-only": false, "BSD-2-Clause AND (MIT OR SSPL-1.0)": true, "0BSD": false,
		"Apache-2.0 WITH LLVM-exception": true, "GPL-2+": true, "GPL-2": false, "public domain": true, "UNLICENSED": false,
	} {
		if refused := Refused(Normalize([]string{stated}), allow); (len(refused) == 0) != isAllowed {
			t.Errorf("%q: refused %q", stated, refused)
		}
	}
}

func TestAnyTextBecomesAValidExpression(t *testing.T) {
	word := rapid.SampledFrom([]string{"MIT", "GPL-2+", "or", "AND", "with", "(", ")", ",", "/", "é", "+", "LLVM-exception", "LicenseRef-", "a:b", "\n"})
	seeded.Check(t, func(rt *rapid.T) {
		stated := strings.Join(rapid.SliceOfN(word, 1, 8).Draw(rt, "words"), " ")
		if expression := Join(Normalize([]string{stated, "MIT"})); CheckExpression(expression) != nil {
			rt.Fatalf("%q became %q", stated, expression)
		}
	})
}
