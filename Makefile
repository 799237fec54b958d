PREFIX ?= $(HOME)/.local
ROLE ?= the-architect
BENCH ?= .
MODEL ?= Xenova/all-MiniLM-L6-v2
DIST ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
HOST := $(shell go env GOHOSTOS)-$(shell go env GOHOSTARCH)
VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' internal/command/command.go)
# No paths, no build id and no commit in the binaries: they go into images, whose digests must repeat.
BUILD := go build -trimpath -buildvcs=false
LDFLAGS := -s -w -buildid=
GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

os = $(word 1,$(subst -, ,$1))
arch = $(word 2,$(subst -, ,$1))
machine = $(subst amd64,x86_64,$(subst arm64,aarch64,$(call arch,$1)))
target = GOOS=$(call os,$1) GOARCH=$(call arch,$1)
# For another Linux: its gcc if that is here, else zig.
zig = $(or $(shell command -v zig),$(wildcard $(CURDIR)/.tools/conda/bin/zig),$(error roleindex for $1 needs zig or $(call machine,$1)-linux-gnu-gcc on PATH))
compiler = $(if $(filter $(HOST),$1),,CC='$(or $(shell command -v $(call machine,$1)-linux-gnu-gcc),$(zig) cc -target $(call machine,$1)-linux-$2)')
# A static roleindex runs on any base, with any libc or none.
static = $(if $(filter linux-%,$1),-linkmode=external -extldflags=-static)
# Each takes a platform and a folder; the first also takes the commands.
pure = $(target) CGO_ENABLED=0 $(BUILD) -ldflags '$(LDFLAGS)' -o $2/ $(addprefix ./cmd/,$3)
roleindex = $(target) $(call compiler,$1,musl) CGO_ENABLED=1 $(BUILD) -tags netgo,osusergo -ldflags '$(LDFLAGS) $(static)' -o $2/ ./cmd/roleindex
# It loads onnxruntime, so it cannot be static.
runner = $(target) $(call compiler,$1,gnu.2.28) CGO_ENABLED=1 $(BUILD) -ldflags '$(LDFLAGS)' -o $2/ ./cmd/roleindex-onnx
# What an image on this machine's architecture needs beyond bin/.
FOR_IMAGES := $(if $(filter linux-%,$(HOST)),,cross-linux-$(call arch,$(HOST)))

.PHONY: image build cross dist test test-quick bench accuracy tokens truth lint install clean

## image: build ROLE into ROLE.oci; ARGS go to `rolekit build`
image: build $(FOR_IMAGES)
	bin/rolekit build $(ROLE) $(ARGS)

## build: put the programs in bin/
build:
	$(call pure,$(HOST),bin,rolekit rolekit-buildkit)
	$(call roleindex,$(HOST),bin)
	$(call runner,$(HOST),bin)

## cross: put what images need in bin/linux-amd64 and bin/linux-arm64
cross: cross-linux-amd64 cross-linux-arm64

cross-%:
	$(call pure,$*,bin/$*,rolekit)
	$(call roleindex,$*,bin/$*)
	$(call runner,$*,bin/$*)

## dist: an archive for each platform in DIST, and their checksums, in dist/
dist: $(addprefix dist-,$(DIST))
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $(foreach platform,$(DIST),rolekit-$(VERSION)-$(platform).tar.gz) >SHA256SUMS

# roleindex for macOS links against Apple's libraries, so only that Mac's archive has one.
dist-%: NAME = rolekit-$(VERSION)-$*
dist-%: cross
	rm -rf dist/$(NAME)
	$(call pure,$*,dist/$(NAME),rolekit rolekit-buildkit)
	$(if $(filter linux-% $(HOST),$*),$(call roleindex,$*,dist/$(NAME)) && $(call runner,$*,dist/$(NAME)))
	cp -R LICENSE README.md docs $(addprefix bin/,$(filter-out $*,linux-amd64 linux-arm64)) dist/$(NAME)/
	cd dist && COPYFILE_DISABLE=1 tar --numeric-owner -czf $(NAME).tar.gz $(NAME) && rm -r $(NAME)

## test: every test, on real packages, agent CLIs, registries and images
test: build .tools/ready
	$(MAKE) cross
	go test -count=1 -timeout 30m ./...

## test-quick: the tests that need nothing but Go
test-quick:
	go test $$(go list ./... | grep -v /e2e)

## bench: the figures in docs/benchmarks.md; BENCH picks some by a pattern
bench: build .tools/ready
	go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 90m ./bench

## accuracy: the figures in docs/accuracy.md; BENCH picks some by a pattern, and ARGS=-v lists each mistake
accuracy tokens: export ACCURACY_DIR ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rolekit-accuracy
accuracy tokens: export PATH := $(CURDIR)/bin:$(CURDIR)/.tools/bin:$(CURDIR)/.tools/conda/bin:$(PATH):$(CURDIR)/.tools/node_modules/.bin
accuracy: export ONNXRUNTIME := $(CURDIR)/.tools/conda/lib/libonnxruntime.so
accuracy: truth
	roleindex fetch-model $(MODEL)
	MODEL=$(MODEL) go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 180m ./indexer/internal/accuracy $(ARGS)

## tokens: the figures in docs/tokens.md; RTK is the path of that peer, and AGENT a command line for a live run
tokens: truth
	go test -run '^$$' -bench Tasks -benchtime 1x ./indexer/internal/accuracy
	go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 600m ./bench/tokens $(ARGS)

truth: build .tools/ready
	indexer/internal/accuracy/truth/prepare.sh '$(ACCURACY_DIR)'

.tools/ready: e2e/tools/install.sh e2e/tools/package.json e2e/tools/validators/package.json
	rm -rf .tools
	e2e/tools/install.sh .tools
	touch $@

lint:
	$(GOLANGCI_LINT) run
	go vet ./...

## install: the programs, their shell completions and any cross builds, below PREFIX
install: build $(FOR_IMAGES)
	mkdir -p $(addprefix $(DESTDIR)$(PREFIX)/,bin lib/rolekit share/bash-completion/completions share/zsh/site-functions share/fish/vendor_completions.d)
	install bin/rolekit bin/rolekit-buildkit bin/roleindex bin/roleindex-onnx $(DESTDIR)$(PREFIX)/bin/
	rm -rf $(DESTDIR)$(PREFIX)/lib/rolekit/linux-*
	for folder in bin/linux-*; do [ ! -d $$folder ] || cp -R $$folder $(DESTDIR)$(PREFIX)/lib/rolekit/ || exit; done
	for program in rolekit roleindex; do \
		bin/$$program completion bash >$(DESTDIR)$(PREFIX)/share/bash-completion/completions/$$program && \
		bin/$$program completion zsh >$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_$$program && \
		bin/$$program completion fish >$(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d/$$program.fish || exit; \
	done

clean:
	rm -rf bin dist $(ROLE).oci
