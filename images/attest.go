package images

import (
	"cmp"
	"errors"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"rolekit/internal/command"
	"rolekit/internal/sbom"
	"rolekit/provision"
	"rolekit/roles"
)

const (
	inTotoType     = "application/vnd.in-toto+json"
	provenanceType = "https://slsa.dev/provenance/v1"
	sbomName       = "sbom.spdx.json"
	emptyType      = "application/vnd.oci.empty.v1+json"
)

// SBOM returns an SPDX document of every package in a plan's image.
func SBOM(plan *provision.Plan) ([]byte, error) {
	created, err := sourceDate()
	if err != nil {
		return nil, err
	}
	return sbom.Document(plan.Role, created, plan.Packages())
}

// attachment is a document about an image, as an OCI referrer.
type attachment struct{ manifest, config, document blob }

func (i *Image) attach(document blob, fileName string, annotations map[string]string) (attachment, error) {
	config, layer := bytesBlob(emptyType, []byte("{}")), document.Descriptor
	layer.Annotations = map[string]string{standard + "title": fileName}
	manifest, err := jsonBlob(types.OCIManifestSchema1, v1.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1, ArtifactType: string(document.MediaType),
		Config: config.Descriptor, Layers: []v1.Descriptor{layer}, Subject: &i.manifest.Descriptor, Annotations: annotations,
	})
	return attachment{manifest, config, document}, err
}

// attachments returns the SBOM and the provenance. Neither holds a time of day, so a second push adds nothing.
func (i *Image) attachments() ([]attachment, error) {
	packages, err := SBOM(i.plan)
	if err != nil {
		return nil, err
	}
	inventory := bytesBlob(sbom.MediaType, packages)
	statement, err := i.provenance(inventory)
	if err != nil {
		return nil, err
	}
	first, firstErr := i.attach(inventory, sbomName, nil)
	second, secondErr := i.attach(statement, "provenance.json", map[string]string{"in-toto.io/predicate-type": provenanceType})
	return []attachment{first, second}, errors.Join(firstErr, secondErr)
}

// resource is in-toto's ResourceDescriptor.
type resource struct {
	Name   string            `json:"name,omitempty"`
	URI    string            `json:"uri,omitempty"`
	Digest map[string]string `json:"digest"`
}

func hashed(name, hex string) resource {
	return resource{Name: name, Digest: map[string]string{"sha256": hex}}
}

// statement is in-toto's, with SLSA's provenance as its predicate.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     struct {
		Definition struct {
			Type         string     `json:"buildType"`
			Parameters   parameters `json:"externalParameters"`
			Dependencies []resource `json:"resolvedDependencies"`
		} `json:"buildDefinition"`
		Run struct {
			Builder struct {
				ID      string            `json:"id"`
				Version map[string]string `json:"version"`
			} `json:"builder"`
			Byproducts []resource `json:"byproducts"`
		} `json:"runDetails"`
	} `json:"predicate"`
}

type parameters struct {
	Role        string            `json:"role"`
	Platform    roles.Platform    `json:"platform"`
	Base        string            `json:"base"`
	Without     []string          `json:"without,omitempty"`
	Compression string            `json:"compression"`
	Annotations map[string]string `json:"annotations"`
}

// provenance names the lock, and not each of its pins: that keeps it small, and the SBOM has them.
func (i *Image) provenance(inventory blob) (blob, error) {
	planned := i.plan.Image()
	role := planned.Role
	inputs, err := role.Inputs()
	if err != nil {
		return blob{}, err
	}
	s := statement{Type: "https://in-toto.io/Statement/v1", PredicateType: provenanceType, Subject: []resource{hashed(i.Name, i.manifest.Digest.Hex)}}
	definition, run := &s.Predicate.Definition, &s.Predicate.Run
	definition.Type = "urn:rolekit:build:v1"
	definition.Parameters = parameters{cmp.Or(role.Origin(), role.Name), i.plan.Platform, i.plan.Base, i.plan.LeftOut, cmp.Or(role.Image.Compression, "gzip"), i.annotations}
	if source, revision := i.annotations[standard+"source"], i.annotations[standard+"revision"]; source != "" && revision != "" {
		definition.Dependencies = []resource{{URI: "git+" + strings.TrimPrefix(source, "git+"), Digest: map[string]string{"gitCommit": revision}}}
	}
	for _, input := range inputs {
		definition.Dependencies = append(definition.Dependencies, hashed(input.Name, input.SHA256))
	}
	if planned.Base != nil {
		definition.Dependencies = append(definition.Dependencies, hashed(i.plan.Base, planned.Base.Digest))
	}
	run.Builder.ID, run.Builder.Version = "urn:rolekit:builder", map[string]string{"rolekit": command.Version}
	run.Byproducts = []resource{hashed(sbomName, inventory.Digest.Hex)}
	return jsonBlob(inTotoType, s)
}
