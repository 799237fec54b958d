package tokens

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/internal/task"
)

// job is a task, and for a fault the mistake and the tests that it fails.
type job struct {
	task.Task
	fault
	failing []string
}

// transcript is all that a solver has sent and read for one task.
type transcript struct {
	texts  []string
	places []task.Place
	// hasExtra says that the reader had to drop something that the tool had stated.
	hasExtra bool
}

func (t *transcript) add(request, answer string) string {
	t.texts = append(t.texts, request+"\n"+answer)
	return answer
}

func (t *transcript) run(p project, line string) string {
	printed, _ := p.shell(line)
	return t.add(line, printed)
}

func (t *transcript) String() string { return strings.Join(t.texts, "") }

// isRight wants the code of a definition or a fault to have been read, too.
func (t *transcript) isRight(p project, j job) bool {
	wanted := j.failing
	if j.Kind == task.Definition || j.Kind == task.Fault {
		for _, line := range strings.Split(p.Read(j.Subject.Path), "\n")[j.Subject.First-1 : j.Subject.Last] {
			wanted = append(slices.Clip(wanted), strings.TrimSpace(line))
		}
	}
	return j.IsAnsweredBy(t.places) && len(missing(wanted, withoutColours(t.String()))) == 0
}

type solver func(job) *transcript

// eachJob visits the tasks project by project, each fault while it is in place.
func eachJob(bed *testbed.Bed, start func(project) func(job)) {
	content, err := os.ReadFile(filepath.Join(os.Getenv("ACCURACY_DIR"), "tasks.json"))
	bed.Must(err)
	var tasks []task.Task
	bed.Must(json.Unmarshal(content, &tasks))
	visitors := map[string]func(job){}
	visitor := func(name string) func(job) {
		if visitors[name] == nil {
			visitors[name] = start(open(bed, name))
		}
		return visitors[name]
	}
	for _, t := range tasks {
		visitor(t.Project)(job{Task: t})
	}
	for _, f := range faults() {
		visit, p := visitor(f.project), open(bed, f.project)
		f.with(p, func(line int) {
			p.Run("git -c user.name=a -c user.email=a commit -qa --amend -m a") // or a diff would give it away
			printed, _ := p.shell(f.command)
			failing, _, _ := facts(printed)
			at := task.Span{Name: strings.Fields(f.command)[0], Path: f.file, First: line, Last: line}
			prompt := fmt.Sprintf("`%s` fails because of one wrong line in the code. Which line is it, and which tests fail?", f.command)
			j := job{task.Task{Project: f.project, Kind: task.Fault, Prompt: prompt, Subject: at, Answer: []task.Span{at}}, f, failing}
			if !pointsAt(printed, j) {
				bed.Fatalf("no script can find %v in\n%s", f, printed)
			}
			visit(j)
		})
	}
}

// standingTokens are the-architect's own: all its guidance, and roleindex's schemas.
func standingTokens(b *testing.B) int {
	bed := newBed(b)
	bed.InstallArchitect()
	printed, _ := project{Bed: bed}.shell("rolekit doctor --home home --json 2>/dev/null")
	var diagnosis struct {
		Guidance int `json:"guidance_tokens"`
		Servers  []struct {
			Name   string
			Tokens int
		}
	}
	bed.Must(json.Unmarshal([]byte(printed), &diagnosis))
	for _, server := range diagnosis.Servers {
		if server.Name == "roleindex" && server.Tokens > 0 {
			return diagnosis.Guidance + server.Tokens
		}
	}
	b.Fatal(printed)
	return 0
}

// score is the tasks, tokens and right answers of each solver.
type score map[string]float64

// BenchmarkTasks has three scripts do each task. The tasks of a project are one conversation, which pays the standing tokens once.
func BenchmarkTasks(b *testing.B) {
	bed, standing := newBed(b), float64(standingTokens(b))
	scores, conversations := map[string]score{"all": {}}, map[string]bool{}
	eachJob(bed, func(p project) func(job) {
		conversations[p.name] = true
		solvers := map[string]solver{"rg": ripgrep(p), "codegraph": codegraph(p), "ours": roleindex(p)}
		return func(j job) {
			row := score{"tasks": 1}
			for _, name := range slices.Sorted(maps.Keys(solvers)) {
				t := solvers[name](j)
				if row[name+"-tokens"], row[name+"-right"] = float64(count(bed, t.String())), 0; t.isRight(p, j) {
					row[name+"-right"] = 1
				}
				if t.hasExtra {
					row[name+"-with-extra"] = 1
				}
				explain("== %s: %s\n%s", name, j.Prompt, t)
			}
			if row["ours-right"] < row["rg-right"] || row["ours-right"] == row["rg-right"] && row["ours-tokens"] > row["rg-tokens"] {
				row["lost"] = 1
				report(b, fmt.Sprintf("lost:%s:%s:%s", j.Project, j.Kind, j.Name()), row)
			}
			if scores[j.Kind] == nil {
				scores[j.Kind] = score{}
			}
			for unit, figure := range row {
				scores[j.Kind][unit], scores["all"][unit] = scores[j.Kind][unit]+figure, scores["all"][unit]+figure
			}
		}
	})
	all := scores["all"]
	all["standing-tokens"], all["ours-net-tokens"] = standing, all["ours-tokens"]+standing*float64(len(conversations))
	all["net-share-of-rg"], all["share-if-each-task-pays"] = all["ours-net-tokens"]/all["rg-tokens"], (all["ours-tokens"]+standing*all["tasks"])/all["rg-tokens"]
	for _, kind := range slices.Sorted(maps.Keys(scores)) {
		report(b, kind, scores[kind])
	}
	bed.Must(os.WriteFile(testbed.Checkout("docs/tokens.svg"), []byte(plot(scores)), 0o644))
}
