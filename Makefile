PREFIX ?= $(HOME)/.local
ROLE ?= the-architect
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
test:
	go test -count=1 -timeout 18m ./...

## test-quick: the tests that need no registry
test-quick:
	go test -short ./...

## bench: the figures in docs/benchmarks.md
bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./bench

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
