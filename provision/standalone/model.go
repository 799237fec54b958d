package standalone

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"rolekit/internal/atomicfile"
	"rolekit/internal/command"
	"rolekit/internal/filetree"
	"rolekit/internal/models"
	"rolekit/internal/progress"
	"rolekit/internal/suggest"
	"rolekit/provision/internal/download"
)

type fetched struct {
	Model    string `json:"model"`
	Revision string `json:"revision"`
	Folder   string `json:"folder"`
}

// FetchModelCommand returns `roleindex fetch-model`, which is the only one that uses the network.
func FetchModelCommand() *cobra.Command {
	names := models.Names()
	cmd := &cobra.Command{Use: "fetch-model [NAME]", Short: "Download a pinned model for search by meaning (default " + names[0] + ")", Args: cobra.MaximumNArgs(1), ValidArgs: names}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		name := append(args, names[0])[0]
		model, ok := models.Named(name)
		if !ok {
			return command.Usagef("there is no pinned model %q%s", name, suggest.Hint(name, names))
		}
		folder, err := model.CacheFolder()
		if err != nil {
			return err
		}
		client := download.New(progress.New(cmd.ErrOrStderr()))
		for _, file := range slices.Backward(model.Files) { // the weights last, as they mark the folder as whole
			if err := fetch(cmd.Context(), client, model.Address(file), filepath.Join(folder, file.Name), file.SHA256); err != nil {
				return fmt.Errorf("%w; HF_ENDPOINT names a mirror, and the pinned models are %q", err, names)
			}
		}
		return command.Print(cmd, fetched{name, model.Revision, folder}, func(out io.Writer) { fmt.Fprintf(out, "%s is in %s\n", name, folder) })
	}
	return cmd
}

func fetch(ctx context.Context, client download.Client, address, path, digest string) error {
	hasDigest := func(name string) bool {
		file, err := filetree.Stat(name)
		return err == nil && file.SHA256 == digest
	}
	return atomicfile.Once(ctx, path, func() bool { return hasDigest(path) }, func(draft *os.File) error {
		err := client.Copy(ctx, download.Request{URL: address}, filepath.Base(path), draft)
		if err == nil && !hasDigest(draft.Name()) {
			return fmt.Errorf("the hub's %s does not have the pinned digest %s", filepath.Base(path), digest)
		}
		return err
	})
}
