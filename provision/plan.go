// Package provision turns a role and its lock into a Plan, and applies, compares and undoes one.
package provision

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"rolekit/guidance"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/baseimage"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

const receiptSchema = 1

// Where a role lives: below the root of an image, and below a home.
const (
	imageRoot   = "opt/rolekit"
	homeRoot    = ".local/share/rolekit"
	receiptName = "receipt.json"
)

// Plan is everything that a role puts in a home or an image. As JSON it is the
// receipt that each of those carries.
type Plan struct {
	Schema          int               `json:"schema"`
	Role            string            `json:"role"`
	Description     string            `json:"description,omitempty"`
	Platform        roles.Platform    `json:"platform"`
	Base            string            `json:"base,omitempty"` // empty in a home
	Agents          []string          `json:"agents"`
	Parts           []Part            `json:"parts"`
	LeftOut         []string          `json:"left_out,omitempty"`
	Env             map[string]string `json:"env,omitempty"`
	Guidance        guidance.Document `json:"guidance"`
	Servers         map[string]Server `json:"servers,omitempty"`
	LanguageServers map[string]Server `json:"language_servers,omitempty"`
	Retired         []string          `json:"retired,omitempty"`
	// IndexHooks is the roleindex command whose hooks are registered, if any is.
	IndexHooks string                `json:"index_hooks,omitempty"`
	Hooks      map[string]roles.Hook `json:"hooks,omitempty"`
	Claude     roles.Claude          `json:"claude,omitzero"`
	Saving     *Saving               `json:"saving,omitempty"`
	Budget     roles.Budget          `json:"budget,omitzero"`
	// Skills gives each one's tokens that are always on. HomeFiles are paths from a home. The content of both is in filesPart.
	Skills    map[string]int `json:"skills,omitempty"`
	HomeFiles []string       `json:"home_files,omitempty"`
	BuiltBase *builtBase     `json:"built_base,omitempty"`

	role      *roles.Role   // nil in a receipt
	skeleton  filetree.Tree // of the base image
	root      string        // where the receipt is, on the machine that runs the role
	baseImage *baseimage.Image
	last      filetree.Tree // an image's guidance and receipt
}

// Part is a tool, a step, or an image's base. Its files are listed in a file of their
// own, so that the receipt stays small and a part's layer depends on no other.
type Part struct {
	Name     string   `json:"name"`
	Source   string   `json:"source"`
	Version  string   `json:"version,omitempty"`
	Pins     string   `json:"pins"`    // a digest of what it was made from
	Listing  string   `json:"listing"` // the digest of its list of files
	Commands []string `json:"commands,omitempty"`
	Check    []string `json:"check,omitempty"`
	FromHost bool     `json:"from_host,omitempty"`

	files    filetree.Tree // from the image's root, or from the role's in a home
	pins     []roles.Pin
	licenses map[string]string
	linked   []sources.Linked
}

// isTool is false for the parts that no [tools] table stands for. A dot keeps their names apart from every tool's.
func (p Part) isTool() bool { return !strings.Contains(p.Name, ".") }

// Server says how an agent starts one of the role's commands, or reaches a URL.
type Server struct {
	Command    string            `json:"command"`
	Args       []string          `json:"args,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	Extensions []string          `json:"extensions,omitempty"`
	Allow      []string          `json:"allow,omitempty"`
	Deny       []string          `json:"deny,omitempty"`
	URL        string            `json:"url,omitempty"`
	// Bearer and the values of Headers are the names of variables.
	Bearer  string            `json:"bearer,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

func (p *Plan) isImage() bool { return p.Base != "" }

// inRoot returns the path that a file below the role's root has in its parts.
func (p *Plan) inRoot(elem ...string) string {
	if p.isImage() {
		elem = append([]string{imageRoot}, elem...)
	}
	return path.Join(elem...)
}

func (p *Plan) listingPath(part string) string { return p.inRoot("files", part+".txt") }

// commandDir holds every command of the role. Agents are given these paths, which outlast a version.
func (p *Plan) commandDir() string { return filepath.Join(p.root, "bin") }

// allFiles returns the files of all parts and the receipt, on top of a base's.
func (p *Plan) allFiles(base filetree.Tree) filetree.Tree {
	files := filetree.Tree{}
	maps.Copy(files, base)
	for _, part := range p.Parts {
		if isStep(part.Name) { // only a step can delete
			files.Overlay(part.files)
		} else {
			maps.Copy(files, part.files)
		}
	}
	maps.Copy(files, p.last)
	return files
}

func (p *Plan) receipt() (filetree.File, error) {
	content, err := json.MarshalIndent(p, "", "  ")
	return filetree.Bytes(append(content, '\n'), 0o644), err
}

func parseReceipt(name string, content []byte) (*Plan, error) {
	plan := &Plan{}
	err := json.Unmarshal(content, plan)
	switch {
	case plan.Schema > receiptSchema:
		return nil, fmt.Errorf("%s is from a newer rolekit; upgrade this one", name)
	case err != nil || plan.Schema < 1:
		return nil, fmt.Errorf("%s is damaged; install or build the role again", name)
	}
	return plan, nil
}

var errNotInstalled = errors.New("no role is installed")

// installedPlan reads the receipt of the role in a home, or else of the image that we run in.
func installedPlan(home Home) (*Plan, error) {
	for _, root := range []string{home.root(), "/" + imageRoot} {
		name := filepath.Join(root, receiptName)
		content, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		plan, err := parseReceipt(name, content)
		if err == nil {
			plan.root = root
		}
		return plan, err
	}
	return nil, fmt.Errorf("%w in %s; run `rolekit install ROLE` first", errNotInstalled, home.agents.Dir)
}
