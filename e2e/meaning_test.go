package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/internal/models"
	"rolekit/internal/subwords"
)

const smallModel = "Xenova/all-MiniLM-L6-v2"

// pantry shares no word with the questions that are asked of it.
const pantry = `def erase_folder(path): shutil.rmtree(path)
def remove_directory(name): os.rmdir(name)
def check_password(user, secret): return digest(secret) == user.digest
def bake_bread(flour, oven): return oven.heat(flour)
def send_invoice(customer, amount): mail(customer, amount)
`

// serveHub is Hugging Face on loopback, with the files of the small model.
func serveHub(b *testbed.Bed) (*testbed.Server, models.Model) {
	hub := b.Serve()
	b.Setenv("HF_ENDPOINT=" + hub.URL)
	model, _ := models.Named(smallModel)
	for _, file := range model.Files {
		content, err := os.ReadFile(filepath.Join(testbed.Checkout(".tools/models/small"), file.Name))
		b.Must(err)
		hub.Put("/"+model.Name+"/resolve/"+model.Revision+"/"+file.Source, content)
	}
	return hub, model
}

func newPantry(t *testing.T) *testbed.Bed {
	b := testbed.New(t)
	b.Write("code/pantry.py", pantry)
	b.Setenv("ROLEINDEX_EMBEDDING_RUNTIME=" + testbed.Checkout(".tools/conda/lib/libonnxruntime.so"))
	return b
}

func expectBest(answer testbed.Result, b *testbed.Bed, name string) {
	b.Helper()
	if first, _, _ := strings.Cut(answer.Stdout, "\n"); !strings.Contains(first, name) {
		b.Fatalf("%s is not the first of\n%s", name, answer.Stdout)
	}
}

func TestSearchByMeaning(t *testing.T) {
	t.Parallel()
	b := newPantry(t)
	hub, model := serveHub(b)
	run := func(line string) testbed.Result { b.Helper(); return b.Run("cd code; " + line) }
	run("roleindex search login credentials").Says("no such symbol", "[by words only: no model]")
	run("roleindex search bake bread; roleindex health").Says("pantry.bake_bread", "run `roleindex fetch-model`")

	weights := "/" + model.Name + "/resolve/" + model.Revision + "/" + model.Files[0].Source
	genuine := hub.Get(weights)
	hub.Put(weights, genuine[1:])
	b.Fail("roleindex fetch-model " + smallModel).Says("does not have the pinned digest")
	run("roleindex health").Says("there is no model")
	hub.Put(weights, genuine)
	b.Run("roleindex fetch-model " + smallModel + "; roleindex fetch-model " + smallModel)
	if hub.Requests(weights) != 2 {
		t.Errorf("the weights were fetched %d times", hub.Requests(weights))
	}

	run("roleindex search login credentials").Says("no vectors yet")
	run("ROLEINDEX_EMBEDDING_RUNTIME=/none roleindex index --wait").Says("encoded 0 of 5", "set embedding.runtime")
	const offline = "bwrap --dev-bind / / --unshare-net roleindex "
	run(offline + "index --wait").Says("encoded 5 of 5 symbols\n")
	expectBest(run(offline+"search login credentials").Says("!by words"), b, "check_password")
	expectBest(run("roleindex similar erase_folder"), b, "remove_directory")
	expectBest(run("roleindex context bill a client"), b, "pantry.py:5")
	run("ROLEINDEX_EMBEDDING_RUNTIME=/none roleindex search bake bread").Says("pantry.bake_bread", "by words only: the model failed")

	b.Step("only what has changed is encoded again, even for a new index", func(b *testbed.Bed) {
		b.Write("code/pantry.py", "\n\n"+strings.Replace(pantry, "def bake_bread(flour, oven): return oven.heat(flour)", "def water_plants(garden): garden.sprinkle()", 1))
		b.Run("cd code; roleindex search cook a loaf").Says("!bake_bread")
		b.Run("rm cache/roleindex/*/index.db*; cd code; ROLEINDEX_EMBEDDING_RUNTIME=/none roleindex index --wait").Says("encoded 4 of 5")
	})
	b.Step("a server encodes in the background", func(b *testbed.Bed) {
		b.Setenv("ROLEINDEX_INDEXING_WRITE_DEBOUNCE_MS=10")
		server := b.Connect(b.Command("roleindex", "serve", "code", "--tools", "full"))
		eventually(b, func() bool { return strings.Contains(server.Call("get_status").Stdout, "encoded 5 of 5") })
		expectBest(server.Call("find_similar", "query", "irrigate flowers"), b, "water_plants")
	})
	b.Step("damaged vectors are made again, and a damaged model is refused", func(b *testbed.Bed) {
		b.Run("for file in cache/roleindex/*/vectors/*.db; do rm -f $file-*; yes | head -c 9000 >$file; done; cd code; roleindex search water plants").Says("pantry.water_plants", "by words only")
		b.Run("cd code; roleindex index --wait").Says("encoded 5 of 5 symbols\n")
		b.Run("echo >>$(find cache -name tokenizer.json); cd code; roleindex search login credentials").Says("does not have its pinned digest")
	})
}

// The small model gives a vector for each token too, and so can stand in for one that was trained for late interaction.
func TestLateInteraction(t *testing.T) {
	t.Parallel()
	b := newPantry(t)
	b.Run("cp -r " + testbed.Checkout(".tools/models/small") + " model")
	b.Write("model/onnx_config.json", `{"query_prefix": "[unused0]", "document_prefix": "[unused1]", "do_query_expansion": false, "skiplist_words": [".", "("]}`)
	b.Setenv("ROLEINDEX_EMBEDDING_MODEL_NAME="+b.Path("model"), "ROLEINDEX_RETRIEVAL_WORDS_WEIGHT=0")
	b.Write("code/more.py", "def travel(ship, harbour, ocean, captain, sail, anchor, island, storm, guitar): pass\ndef piano_song(): pass\n")
	b.Run("cd code; roleindex index --wait").Says("encoded 7 of 7 symbols\n")
	expectBest(b.Run("cd code; roleindex search a guitar"), b, "travel")
	expectBest(b.Run("cd code; roleindex search login credentials"), b, "check_password")
	expectBest(b.Run("cd code; roleindex similar erase_folder"), b, "remove_directory")
	b.Run("sed -i s/false/true/ model/onnx_config.json; cd code; roleindex index --wait; roleindex search send the invoice").Says("encoded 7 of 7 symbols\n", "send_invoice", "!by words")
}

func TestARoleBundlesAModel(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	serveHub(b)
	b.Write("code/pantry.py", pantry)
	b.Role("agents = ['claude']\nimage.base = 'scratch'\ntools.roleindex = { source = 'builtin:roleindex', mcp.args = ['serve'] }\ntools.model.source = 'model:" + smallModel + "'\n" +
		"tools.onnxruntime = { source = 'conda:onnxruntime-cpp', bin = [] }")
	b.Run("mkdir home; rolekit install role --home home; rolekit verify role --home home; cat role/rolekit.lock home/.claude.json").Says("model_quantized.onnx", "ROLEINDEX_EMBEDDING_RUNTIME")
	installed := "cd code; bwrap --dev-bind / / --unshare-net " + b.Path("home/.local/share/rolekit/bin/roleindex")
	b.Run(installed + " index --wait").Says("encoded 5 of 5 symbols\n")
	expectBest(b.Run(installed+" search login credentials"), b, "check_password")
}

// The texts are this repository's own code, and the oddities of Unicode.
func TestTokensAreThoseOfTheReferenceLibrary(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	texts := strings.Split(b.Run("cat "+testbed.Checkout("internal/subwords/*.go")+" "+testbed.Checkout("e2e/testdata/compilers.txtar")+" | grep -v -e '\\[CLS' -e '<s>'").Stdout, "\n\n")
	texts = append(texts, "", "  naïve Café  ÅNGSTRÖM\t\n", "汉字 かな 한글 🐕\u200b\u00a0x\u00ad", "don't we'll  1234.5e-6", strings.Repeat("x", 150), "e\u0301 \x01")
	b.Write("texts.json", string(testbed.JSON(texts)))
	for _, model := range []string{"small", "bytepairs", "modernbert"} {
		file := testbed.Checkout(".tools/models", model, models.Vocabulary)
		var want [][]int64
		b.Must(json.Unmarshal([]byte(b.Run(`python -c 'import json, sys, tokenizers
t = tokenizers.Tokenizer.from_file(sys.argv[1]); t.no_padding(); t.enable_truncation(200)
print([t.encode(text).ids for text in json.load(open("texts.json"))])' `+file).Stdout), &want))
		content, err := os.ReadFile(file)
		b.Must(err)
		tokenizer, err := subwords.Parse(content)
		b.Must(err)
		for i, text := range texts {
			if got := tokenizer.Encode(text, 200); !slices.Equal(got, want[i]) {
				t.Errorf("%s: %q is\n%v, and not\n%v", model, text, got, want[i])
			}
		}
	}
}
