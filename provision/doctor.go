package provision

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rolekit/internal/command"
	"rolekit/internal/tokens"
	"rolekit/provision/internal/registrar"
)

const probeTimeout = 20 * time.Second

// Diagnosis says whether an installed role works, and what it costs in every session.
type Diagnosis struct {
	Role           string   `json:"role"`
	OK             bool     `json:"ok"`
	Tools          []Probe  `json:"tools"`
	Servers        []Probe  `json:"servers"`
	LeftOut        []string `json:"left_out"`
	GuidanceTokens int      `json:"guidance_tokens"`
	SkillTokens    int      `json:"skill_tokens,omitempty"` // their names and descriptions
	StandingTokens int      `json:"standing_tokens"`
	Tokenizer      string   `json:"tokenizer"`
	// Spending is nil for a role with no budget.
	Spending *Spending `json:"budget,omitempty"`
}

// Probe is the outcome of running one command.
type Probe struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Tokens int    `json:"tokens,omitempty"` // a server's instructions and tool schemas
}

// Doctor runs each tool of the installed role, and shakes hands with each of its MCP servers.
func Doctor(ctx context.Context, home Home) (Diagnosis, error) {
	plan, err := installedPlan(home)
	if err != nil {
		return Diagnosis{}, err
	}
	// An empty workspace, so that no server indexes or writes to a real one.
	scratch, err := os.MkdirTemp("", "rolekit-doctor-")
	if err != nil {
		return Diagnosis{}, err
	}
	defer os.RemoveAll(scratch)
	d := doctor{plan: plan, workspace: filepath.Join(scratch, "workspace"), cache: filepath.Join(scratch, "cache")}
	if err := os.Mkdir(d.workspace, 0o700); err != nil {
		return Diagnosis{}, err
	}
	diagnosis := Diagnosis{
		Role: plan.Role, Tools: []Probe{}, Servers: []Probe{}, LeftOut: append([]string{}, plan.LeftOut...),
		GuidanceTokens: plan.Guidance.Tokens, SkillTokens: plan.skillTokens(), StandingTokens: plan.Guidance.Tokens + plan.skillTokens(), Tokenizer: tokens.Encoding,
	}
	for _, part := range plan.Parts {
		if len(part.Check) > 0 {
			diagnosis.Tools = append(diagnosis.Tools, d.probeTool(ctx, part))
		}
	}
	if plan.Saving != nil && plan.Saving.HasFilters {
		diagnosis.Tools = append(diagnosis.Tools, d.probeTool(ctx, Part{Name: "filters", Check: []string{plan.Saving.Command, "filters"}}))
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Servers)) {
		probe, err := d.probeServer(ctx, plan.Servers[name])
		if probe.Name, probe.OK = name, err == nil; err != nil {
			probe.Detail = err.Error()
		}
		diagnosis.Servers, diagnosis.StandingTokens = append(diagnosis.Servers, probe), diagnosis.StandingTokens+probe.Tokens
	}
	diagnosis.addSpending(plan)
	diagnosis.OK = !slices.ContainsFunc(slices.Concat(diagnosis.Tools, diagnosis.Servers), func(p Probe) bool { return !p.OK })
	return diagnosis, ctx.Err()
}

type doctor struct {
	plan             *Plan
	workspace, cache string
}

func (d doctor) command(ctx context.Context, server Server) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(d.plan.commandDir(), server.Command))
	for _, arg := range server.Args {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, registrar.WorkspaceToken, d.workspace))
	}
	cmd.Dir, cmd.WaitDelay = d.workspace, time.Second
	cmd.Env = append(os.Environ(), "PATH="+d.plan.commandDir()+":"+os.Getenv("PATH"), "XDG_CACHE_HOME="+d.cache, "XDG_STATE_HOME="+d.cache)
	for name, value := range server.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (d doctor) probeTool(ctx context.Context, part Part) Probe {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	for _, name := range part.Commands {
		if _, err := os.Stat(filepath.Join(d.plan.commandDir(), name)); err != nil {
			return Probe{Name: part.Name, Detail: name + " is missing; install the role again"}
		}
	}
	output := &firstLine{}
	cmd := d.command(ctx, Server{Command: part.Check[0], Args: part.Check[1:], Env: d.plan.Env})
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Run(); err != nil {
		return Probe{Name: part.Name, Detail: fmt.Sprintf("`%s`: %v: %s", strings.Join(part.Check, " "), errors.Join(ctx.Err(), err), output)}
	}
	return Probe{Name: part.Name, OK: true, Detail: output.String()}
}

func (d doctor) probeServer(ctx context.Context, server Server) (probe Probe, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	stderr := &firstLine{}
	var transport mcp.Transport
	if server.URL == "" {
		cmd := d.command(ctx, server)
		cmd.Stderr, transport = stderr, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
	} else if transport, err = remoteTransport(server); err != nil {
		return probe, err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "rolekit", Version: command.Version}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return probe, fmt.Errorf("no MCP handshake: %w: %s", err, stderr)
	}
	defer session.Close()
	standing := session.InitializeResult().Instructions
	var names []string
	if session.InitializeResult().Capabilities.Tools != nil {
		for tool, err := range session.Tools(ctx, nil) {
			if err != nil {
				return probe, fmt.Errorf("listing its tools: %w", err)
			}
			if slices.Contains(server.Deny, tool.Name) || len(server.Allow) > 0 && !slices.Contains(server.Allow, tool.Name) {
				continue
			}
			// What a runtime passes on to the model.
			schema, _ := json.Marshal(mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema})
			names, standing = append(names, tool.Name), standing+string(schema)
		}
	}
	probe.Detail = fmt.Sprintf("%d tools: %s", len(names), strings.Join(names, ", "))
	probe.Tokens, err = tokens.Count(standing)
	return probe, err
}

// firstLine keeps the start of a program's output, however much there is.
type firstLine struct {
	mu   sync.Mutex
	text []byte
}

func (f *firstLine) Write(data []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text = append(f.text, data[:min(len(data), 200-len(f.text))]...)
	return len(data), nil
}

func (f *firstLine) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	line, _, _ := strings.Cut(strings.TrimSpace(string(f.text)), "\n")
	return line
}
