PREFIX ?= $(HOME)/.local
ROLE ?= the-architect
BENCH ?= .
# No paths, no build id and no commit in the binaries: they go into images, whose digests must repeat.
BUILD := go build -trimpath -buildvcs=false
LDFLAGS := -s -w -buildid=
# A static roleindex runs on any base, with any libc or none.
ifeq ($(shell uname -s),Linux)
STATIC := -linkmode=external -extldflags=-static
endif
GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: image build test test-quick bench lint install clean

## image: build ROLE into ROLE.oci; ARGS go to `rolekit build`
image: build
	bin/rolekit build $(ROLE) $(ARGS)

## build: put rolekit and roleindex in bin/
build:
	CGO_ENABLED=0 $(BUILD) -ldflags '$(LDFLAGS)' -o bin/ ./cmd/rolekit
	CGO_ENABLED=1 $(BUILD) -tags netgo,osusergo -ldflags '$(LDFLAGS) $(STATIC)' -o bin/ ./cmd/roleindex

## test: every test, on real packages, agent CLIs and images
test: build .tools/ready
	go test -count=1 -timeout 18m ./...

## test-quick: the tests that need nothing but Go
test-quick:
	go test $$(go list ./... | grep -v /e2e)

## bench: the figures in docs/benchmarks.md; BENCH picks some by a pattern
bench: build .tools/ready
	go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m ./bench

# What the tests run beside our own programs. It needs no root, and stays in the checkout.
.tools/ready: e2e/tools/package.json
	rm -rf .tools
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools/conda --override-channels --channel conda-forge \
		'nodejs>=22' bubblewrap skopeo jq hyperfine libarchive pigz ripgrep $(if $(shell command -v cargo),,rust)
	cp e2e/tools/package.json .tools/
	cd .tools && PATH="$$PWD/conda/bin:$$PATH" npm install --no-package-lock --loglevel=error
	touch $@

lint:
	$(GOLANGCI_LINT) run
	go vet ./...

## install: both programs, and their shell completions, below PREFIX
install: build
	mkdir -p $(addprefix $(DESTDIR)$(PREFIX)/,bin share/bash-completion/completions share/zsh/site-functions share/fish/vendor_completions.d)
	for program in rolekit roleindex; do \
		install bin/$$program $(DESTDIR)$(PREFIX)/bin/ && \
		bin/$$program completion bash >$(DESTDIR)$(PREFIX)/share/bash-completion/completions/$$program && \
		bin/$$program completion zsh >$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_$$program && \
		bin/$$program completion fish >$(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d/$$program.fish || exit; \
	done

clean:
	rm -rf bin $(ROLE).oci
