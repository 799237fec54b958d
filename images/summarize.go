package images

import (
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"rolekit/internal/filetree"
	"rolekit/internal/summary"
	"rolekit/provision"
	"rolekit/roles"
)

// createdBy starts the history of each of our layers, and is followed by its part's name.
const createdBy = "rolekit: "

// Summarize describes an image for a platform, or else its first. It reads the last layer, and the others only to measure them.
func Summarize(ctx context.Context, location string, options provision.Options) (summary.Summary, error) {
	found, err := open(ctx, location, options.Offline)
	if err != nil {
		return summary.Summary{}, err
	}
	var config *v1.ConfigFile
	var layers []v1.Layer
	for _, image := range slices.Backward(found.images) {
		if config, layers, err = found.contents(ctx, image); err != nil || roles.Platform(config.OS+"/"+config.Architecture) == options.Platform {
			break
		}
	}
	if err != nil {
		return summary.Summary{}, fmt.Errorf("%s: %w", location, err)
	}
	history := slices.DeleteFunc(slices.Clone(config.History), func(entry v1.History) bool { return entry.EmptyLayer })
	read := func(part string) (files filetree.Tree, err error) {
		files = filetree.Tree{}
		for n := min(len(history), len(layers)) - 1; n >= 0; n-- { // a base may be a role too
			if name, isOurs := strings.CutPrefix(history[n].CreatedBy, createdBy); isOurs && name == part {
				return files, found.retry(ctx, func() error {
					return hashLayer(ctx, files, map[string]filetree.File{}, layers[n], config.RootFS.DiffIDs[n])
				})
			}
		}
		return files, nil
	}
	last, err := read("role")
	if err != nil {
		return summary.Summary{}, fmt.Errorf("%s: %w", location, err)
	}
	described, err := provision.SummarizeImage(location, last)
	described.Measure = func(names []string) (map[string]int64, error) {
		sizes := map[string]int64{}
		for _, name := range names {
			files, err := read(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", location, err)
			}
			sizes[name] = files.Size()
		}
		return sizes, nil
	}
	return described, err
}
