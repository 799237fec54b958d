// Package standalone does for roleindex what a role would: it registers it with the agents, and fetches a model.
// It stands apart from provision so that roleindex does not carry the installer.
package standalone

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/registrar"
)

type result struct {
	Changes []registrar.Change `json:"changes"`
}

// InitCommand returns `roleindex init`.
func InitCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "init", Short: "Register the MCP server and the hooks with your agents, without a role", Args: cobra.NoArgs}
	names := cmd.Flags().StringSlice("agent", nil, "these `NAMES`, or all (default those that are installed)")
	dir := cmd.Flags().String("home", "", "the home `DIR` (default your own)")
	dryRun := cmd.Flags().Bool("dry-run", false, "say what would change, and write nothing")
	remove := cmd.Flags().Bool("remove", false, "take out all that init has put in")
	withoutHooks := cmd.Flags().Bool("no-hooks", false, "leave out Claude Code's hooks")
	savesTokens := cmd.Flags().Bool("save-tokens", false, "also shorten command output and second reads, and keep notes")
	cmd.RunE = func(*cobra.Command, []string) error {
		home, err := agents.FindHome(*dir)
		if err != nil {
			return err
		}
		chosen, err := choose(*names, home, *remove)
		if err != nil {
			return err
		}
		wanted, err := wantedHere(*withoutHooks, *savesTokens)
		if err != nil {
			return err
		}
		editor, err := registrar.OpenFor(cmd.Context(), "roleindex", home, "", *dryRun)
		if err != nil {
			return err
		}
		defer editor.Close()
		if *remove {
			editor.Remove(cmd.Context(), chosen, registrar.Wanted{})
			err = editor.Tidy(cmd.Context(), true)
		} else {
			err = editor.Register(cmd.Context(), chosen, wanted)
		}
		changes := editor.Changes()
		if changes.PrintTrouble(cmd.ErrOrStderr()); err != nil {
			return err
		}
		return command.Verdict(cmd, changes.OK(), result{changes}, func(out io.Writer) { changes.PrintSummary(out, *dryRun) })
	}
	return cmd
}

// wantedHere has the server index the repository that each agent is started in.
func wantedHere(withoutHooks, savesTokens bool) (registrar.Wanted, error) {
	program, err := exec.LookPath(os.Args[0]) // and not os.Executable: a link on PATH outlasts an upgrade
	if err == nil {
		program, err = filepath.Abs(program)
	}
	server, hooks := agents.Server{Command: program, Args: []string{"serve"}}, agents.IndexHooks(program)
	if savesTokens {
		server.Env, hooks = map[string]string{"ROLEINDEX_SAVING_ENABLED": "true"}, append(hooks, agents.SavingHooks(program, "roleindex")...)
	}
	if withoutHooks {
		hooks = nil
	}
	return registrar.Wanted{Workspace: ".", Servers: map[string]agents.Server{"roleindex": server}, Hooks: hooks}, err
}

func choose(given []string, home agents.Home, isRemoving bool) ([]string, error) {
	if len(given) > 0 {
		return command.Choose("agent", given, agents.Names())
	}
	names := slices.DeleteFunc(agents.Names(), func(name string) bool { return !isRemoving && !isInstalled(name, home) })
	if len(names) == 0 {
		return nil, fmt.Errorf("found no agent on PATH or in %s; name one with --agent, such as --agent claude", home.Dir)
	}
	return names, nil
}

func isInstalled(name string, home agents.Home) bool {
	config, _ := agents.All()[name](home).Configs[0].Path()
	_, noConfig := os.Stat(config)
	_, noCommand := exec.LookPath(name)
	return noConfig == nil || noCommand == nil
}
