#!/usr/bin/env bash
# Puts what the tests run beside our own programs in the folder $1. It needs no root.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
buildkit=$(cd "$here" && go list -m -f '{{.Version}}' github.com/moby/buildkit)
mkdir -p "$1/bin"
cd "$1"

from_conda_and_npm() {
	micromamba create --quiet --yes --prefix "$PWD/conda" --override-channels --channel conda-forge \
		nodejs=24 bubblewrap skopeo oras jq hyperfine libarchive pigz ripgrep runc zig actionlint shellcheck spdx-tools python=3.13 \
		gopls=0.20.0 dotnet-sdk=10.0 'onnxruntime-cpp=*=*cpu' tokenizers=0.22 pytest gh cargo-nextest zsh \
		$(command -v cargo >/dev/null || echo rust)
	cp "$here/package.json" .
	PATH="$PWD/conda/bin:$PATH" npm install --no-package-lock --loglevel=error
	ln -s ../conda/lib/dotnet/dotnet ../node_modules/.bin/{tsc,pyright-langserver} bin/
}

# Renovate's optional native module would download a binary in its install script.
validators() {
	mkdir validators
	cp "$here/validators/package.json" validators/
	npm install --prefix validators --no-package-lock --ignore-scripts --omit=optional --loglevel=error
}

from_debian() {
	mkdir -p debian/lists/partial
	cd debian
	apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
	"${apt[@]}" update
	"${apt[@]}" download docker-registry qemu-user-static
	for package in *.deb; do dpkg-deb --extract "$package" root; done
	cp -L root/usr/bin/docker-registry root/usr/bin/qemu-{aarch64,x86_64}-static ../bin/
	cd .. && rm -r debian
}

# `go install` refuses the module, whose go.mod excludes some versions.
from_go() {
	mkdir go && cd go
	go mod init tools 2>/dev/null
	go get "github.com/moby/buildkit@$buildkit" 2>/dev/null
	CGO_ENABLED=0 go build -mod=mod -trimpath -buildvcs=false -o ../bin/ github.com/moby/buildkit/cmd/{buildkitd,buildctl} 2>log || { cat log >&2; exit 1; }
}

# The tests serve the first from a hub on loopback. The others are there for their kinds of tokenizer.
from_hub() {
	local get=(curl --fail --silent --show-error --location --retry 3 --create-dirs) hub=${HF_ENDPOINT:-https://huggingface.co}
	local small=$hub/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9
	"${get[@]}" -o models/small/model.onnx "$small/onnx/model_quantized.onnx" -o models/small/tokenizer.json "$small/tokenizer.json" \
		-o models/bytepairs/tokenizer.json "$hub/FacebookAI/roberta-base/resolve/e2da8e2f811d1448a5b465c236feacd80ffbac7b/tokenizer.json" \
		-o models/modernbert/tokenizer.json "$hub/answerdotai/ModernBERT-base/resolve/8949b909ec900327062f0ebf497f51aef5e6f0c8/tokenizer.json"
}

jobs=()
for job in from_conda_and_npm validators from_debian from_go from_hub; do
	"$job" &
	jobs+=($!)
done
for job in "${jobs[@]}"; do wait "$job"; done
