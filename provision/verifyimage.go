package provision

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/debian"
	"rolekit/roles"
)

// Snapshot is what reading an image's layers has shown.
type Snapshot struct {
	Name       string
	Config     *v1.ConfigFile
	Files      filetree.Tree            // with content only where KeepsContent asks
	BaseLayers int                      // how many layers came with the base image
	BaseFiles  filetree.Tree            // as of the last of those
	Kept       map[string]filetree.File // that content by its digest, even where a later layer replaces it
	SBOMs      [][]byte                 // that are attached to it
	Damage     []string                 // layers that do not match their digests
}

// KeepsContent reports whether VerifyImage needs more of a file than its digest.
func KeepsContent(name string, size int64) bool {
	if listing, isListing := strings.CutPrefix(name, imageRoot+"/files/"); isListing {
		return size <= listingLimit(listing)
	}
	isAddedTo := (strings.HasPrefix(name, "etc/") || strings.HasPrefix(name, agentHome) && path.Ext(name) == ".md") && slices.Contains(wantedOfBase(agents.Names()), name)
	return size <= maxRecordSize && (name == path.Join(imageRoot, receiptName) || isAddedTo || filetree.Matches(debian.SystemGlobs(), name))
}

// VerifyImage is Verify, and then a comparison with every byte of an image.
func VerifyImage(ctx context.Context, role *roles.Role, image Snapshot, options Options) (Verdict, error) {
	return verify(ctx, role, options, func(v *verifier) error {
		v.fix = "run `rolekit build`"
		for _, damage := range image.Damage {
			v.drift(changedImage, image.Name, damage, v.fix)
		}
		forbidden := forbiddenFiles(role)
		for i, name := range forbidden {
			if forbidden[i] = image.Files.Locate(path.Join(agentHome, name)); image.Files[forbidden[i]].Kind != 0 {
				v.drift(forbiddenFile, "/"+forbidden[i], "the role forbids this file", "remove the layer or the installer that adds it")
			}
		}
		receiptFile := image.Files.Follow(path.Join(imageRoot, receiptName))
		if receiptFile.Kind == 0 {
			v.drift(staleTarget, image.Name, "it holds no role", v.fix)
			return nil
		}
		content, _ := receiptFile.Read()
		receipt, err := parseReceipt(image.Name+"'s receipt", content)
		if err != nil {
			return err
		}
		plan, err := v.expectation(ctx, receipt, nil, image)
		if err != nil {
			return err
		}
		wanted := plan.allFiles(image.BaseFiles)
		copies := v.checkImageGuidance(plan, image.Files, wanted)
		v.compareFiles(plan, wanted, image.Files, "/", func(name string) bool { return slices.Contains(copies, name) || slices.Contains(forbidden, name) })
		if plan.last != nil {
			v.checkImageConfig(plan, image)
			v.checkSBOMs(plan, image)
		}
		return nil
	})
}

// checkImageGuidance reports the copies that are wrong, and returns their paths.
func (v *verifier) checkImageGuidance(plan *Plan, present, wanted filetree.Tree) (reported []string) {
	for _, name := range imageGuidancePaths(v.role.Agents) {
		name = present.Locate(name)
		switch file := present[name]; {
		case file.Kind == filetree.Symlink:
			v.drift(symlinkedGuidance, "/"+name, symlinkProblem, v.fix)
		case file.SHA256 != wanted[name].SHA256 && file.SHA256 != plan.Guidance.SHA256:
			v.drift(changedGuidance, "/"+name, guidanceProblem, v.fix)
		default:
			continue
		}
		reported = append(reported, name)
	}
	return reported
}

func (v *verifier) checkImageConfig(plan *Plan, image Snapshot) {
	wanted, present := plan.imageConfig(), image.Config.Config
	differs := func(kind, what string, has, should string) {
		if has != should {
			v.drift(kind, image.Name, fmt.Sprintf("%s is %q, not %q", what, has, should), v.fix)
		}
	}
	differs(changedImage, "the user", present.User, wanted.User)
	differs(changedImage, "the entrypoint", strings.Join(present.Entrypoint, " "), strings.Join(wanted.Entrypoint, " "))
	differs(changedImage, "the command", strings.Join(present.Cmd, " "), strings.Join(wanted.Cmd, " "))
	has, should := parseEnv(present.Env), parseEnv(wanted.Env)
	names := slices.Concat(slices.Collect(maps.Keys(has)), slices.Collect(maps.Keys(should)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if namesTelemetry(v.role, name) {
			differs(telemetryOn, "telemetry is on: "+name, has[name], should[name])
		} else {
			differs(changedImage, "the variable "+name, has[name], should[name])
		}
	}
	var baseLayers []v1.Hash
	if plan.baseImage != nil {
		baseLayers = plan.baseImage.Config.RootFS.DiffIDs
	}
	if !slices.Equal(image.Config.RootFS.DiffIDs[:image.BaseLayers], baseLayers) {
		v.drift(changedImage, image.Name, "its first layers are not those of the pinned base", v.fix)
	}
}

func (v *verifier) checkSBOMs(plan *Plan, image Snapshot) {
	for _, document := range image.SBOMs {
		for _, part := range plan.Parts {
			if i := slices.IndexFunc(part.pins, func(pin roles.Pin) bool { return !bytes.Contains(document, []byte(pin.SHA256)) }); i >= 0 {
				v.drift(changedImage, image.Name, "its SBOM lacks "+part.pins[i].Name, v.fix)
			}
		}
	}
}
