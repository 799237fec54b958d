package query_test

import (
	"strings"
	"testing"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/testindex"
)

const viewed = `
-- a.rs --
/// One.
/// Two.
/// Three.
/// Four.
pub struct Cart { n: u32 }

impl Cart {
    pub fn total(
        &self,
    ) -> u32 {
        let a = 1;
        a + 1
    }
    fn short() { }
}
-- a.py --
class Cart:
    def total(self, rates: dict = {
        "a":
            1}):  # due
        a = 1
        return a
-- a.cs --
class Cart
{
    int Total()
    {
        var a = 1;
        return a;
    }
}
-- a.ts --
export const total = (n: number) => {
  const a = 1
  return a
}
-- a.go --
package a
func Total() int {
	a := 1
	return a
}
-- docs/guide.md --
---
title: not a heading
---
# Guide

It sells things.

## Install
Run this.
~~~sh
# not a heading
make bootstrap
~~~
### Linux
Use apt.

Upgrade
-------
### Linux
Use apt again.
`

func TestViewsAndSections(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	files := testindex.Files(viewed)
	files["docs/guide.md"] = "\ufeff" + strings.ReplaceAll(files["docs/guide.md"], "\n", "\r\n")
	w := testindex.New(t, files)
	read, outline, search := query.Any((*source).Read), query.Any((*source).Outline), query.Any((*source).SearchDocuments)
	for _, c := range []struct {
		question            query.Question
		subject, view, want string
	}{
		{read, "a.rs", "skeleton", "/// Two.\n[2 more lines]\npub struct Cart { n: u32 }\nimpl Cart {\n    pub fn total(\n        &self,\n    ) -> u32 { … 2 lines }\n    fn short() { }\n}\nWhole file: roleindex recall "},
		{read, "a.rs:7-15", "signatures", "7-15 impl Cart\n 8-13 pub fn total("},
		{read, "a.py", "skeleton", "1}):  # due { … 2 lines }\nWhole"},
		{read, "a.cs", "skeleton", "    int Total()\n    { … 2 lines }\n}\n"},
		{read, "a.ts:total", "skeleton", "=> { … 2 lines }\n"},
		{read, "a.go", "skeleton", "func Total() int { … 2 lines }\n"},
		{read, "a.go", "skelton", `did you mean "skeleton"`},
		{read, "a.go", "code", "only Markdown"},
		{outline, "guide.md", "", "docs/guide.md\n4-20 # Guide\n 8-16 ## Install\n  14-16 ### Linux\n 17-20 ## Upgrade\n  19-20 ### Linux\n"},
		{read, "guide.md#upgrade > linux", "", "docs/guide.md:19-20\n### Linux\nUse apt again.\n"},
		{read, "guide.md#linux", "", "ambiguous; ask again with one of these names or places:\ndocs/guide.md:14-16 Guide > Install > Linux"},
		{read, "guide.md#Instal1", "", `did you mean "Install"`},
		{read, "guide.md#install", "code", "10-13\n~~~sh\n# not a heading\nmake bootstrap\n~~~\nWhole"},
		{read, "guide.md", "skeleton", " 8-16 ## Install\nRun this.\n[4 more lines]\n"},
		{search, "bootstrap", "", "docs/guide.md:8-13 Guide > Install\n"},
		{search, "unheard", "", "no matches"},
	} {
		answer, err := live.Ask(t.Context(), w.Index, c.question, query.Request{Subject: c.subject, View: c.view})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && !strings.Contains(answer.String(), c.want) {
			t.Errorf("%s %s: %v\n%s", c.subject, c.view, err, answer)
		}
	}
}

func TestCallersToADepthSayWhichCallsMayReachTheirCallers(t *testing.T) {
	w := testindex.New(t, map[string]string{"a.py": "def low(): pass\nclass A:\n    def middle(self): low()\ndef top(unknown): unknown.middle()\n"})
	answer, err := live.Ask(t.Context(), w.Index, (*source).Callers, query.Request{Subject: "low", Depth: 2})
	if err != nil || !strings.Contains(answer.String(), "[1 unresolved, may also call it: a.py:4]") {
		t.Error(err, answer)
	}
}
