package meaning

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rolekit/indexer/internal/settings"
	"rolekit/internal/filetree"
	"rolekit/internal/models"
	"rolekit/internal/suggest"
)

type model struct {
	name, folder string
	// identity changes whenever its vectors may.
	identity string
	// pins are the digests that its files must have. A folder of the user's own has none.
	pins []models.File
	// isLate says that it gives a vector for each token.
	isLate bool
}

// findModel takes a pinned model's name, a folder, or "" for the first pinned model that has been fetched.
func findModel(name string) (model, error) {
	if name == settings.NoModel {
		return model{}, errors.New("they are off, so search goes by words only")
	} else if filepath.IsAbs(name) {
		return modelIn(name)
	}
	for _, pinned := range models.Pinned() {
		folder, err := pinned.CacheFolder()
		if _, missing := os.Stat(filepath.Join(folder, models.Weights)); (name == "" || name == pinned.Name) && err == nil && missing == nil {
			return model{name: pinned.Name, folder: folder, identity: pinned.Files[0].SHA256[:16], pins: pinned.Files, isLate: isLate(folder)}, nil
		}
	}
	if _, isPinned := models.Named(name); name != "" && !isPinned {
		return model{}, fmt.Errorf("embedding.model_name is %q, which is neither a pinned model nor a folder's full path%s", name, suggest.Hint(name, models.Names()))
	}
	return model{}, fmt.Errorf("there is no model, so search goes by words only; run `%s`", strings.TrimSpace("roleindex fetch-model "+name))
}

func modelIn(folder string) (model, error) {
	stamp := folder
	for _, name := range []string{models.Weights, models.Vocabulary, models.LateInteraction} {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			stamp += fmt.Sprint(" ", info.Size(), " ", info.ModTime().UnixNano())
		} else if name != models.LateInteraction {
			return model{}, fmt.Errorf("embedding.model_name is a folder with no %s: %w", name, err)
		}
	}
	return model{name: folder, folder: folder, identity: filetree.Digest([]byte(stamp))[:16], isLate: isLate(folder)}, nil
}

func isLate(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, models.LateInteraction))
	return err == nil
}
