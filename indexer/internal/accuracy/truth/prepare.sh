#!/usr/bin/env bash
# Fills the folder $1 with real projects. Each gets NAME/code, and in NAME/index.scip what its
# compiler says of it, by a route that roleindex does not take. What is there already is kept.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
top=$PWD

if [ ! -e tools/ready ]; then
	mkdir -p tools
	npm install --prefix tools --no-package-lock --ignore-scripts --loglevel=error @sourcegraph/scip-typescript@0.4.0 @sourcegraph/scip-python@0.6.6
	GOBIN="$top/tools" go install github.com/scip-code/scip-go/cmd/scip-go@v0.2.9
	touch tools/ready
fi
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
PATH="$top/tools:$top/tools/node_modules/.bin:$PATH"

crate() {
	cargo init -q --vcs none --lib ../user
	(cd ../user && cargo add -q "$1@=$2" && cargo vendor -q >/dev/null)
	cp -r "../user/vendor/$1/." .
	rm -r ../user Cargo.lock
	cargo fetch -q
	echo '{"cargo": {"features": "all"}}' >../config.json
	rust-analyzer scip . --config-path ../config.json --output ../index.scip
}

npm_package() {
	tar -xzf "../$(npm pack -s --pack-destination .. "$1@$2")" --strip-components 1 package/src package/package.json
	find src -name 'tsconfig*.json' -delete
	echo '{"compilerOptions": {"strict": true, "target": "esnext", "module": "preserve", "types": []}, "include": ["src"]}' >tsconfig.json
	scip-typescript index --no-progress-bar --output ../index.scip
}

copy_module() {
	cp -r "$(cd / && go mod download -json "$1@$2" | jq -r .Dir)/${3:-}/." .
	chmod -R u+w .
}

go_module() {
	copy_module "$1" "$2"
	go mod download
	scip-go --module-version "$2" --output ../index.scip
}

wheel() {
	pip download -q --no-deps -d .. "$1==$2"
	bsdtar -xf ../*.whl "$1"
	printf '[project]\nname = "%s"\nversion = "%s"\n' "$1" "$2" >pyproject.toml
	echo '[]' >../packages.json
	scip-python index --project-name "$1" --project-version "$2" --environment ../packages.json --output ../index.scip
}

roslyn() {
	local dotnet sdk references=()
	dotnet=$(dotnet --list-sdks | sed -n '$s/.*\[\(.*\)\/sdk\]/\1/p')
	sdk=$dotnet/sdk/$(dotnet --version)
	mkdir ../program
	cp "$sdk"/DotnetTools/dotnet-format/{*.dll,dotnet-format.runtimeconfig.json} ../program/
	mv ../program/{dotnet-format,references}.runtimeconfig.json
	for library in "$dotnet"/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll ../program/Microsoft.CodeAnalysis{,.CSharp}{,.Workspaces}.dll; do references+=("-r:$library"); done
	dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nullable:enable -nowarn:1701 -out:../program/references.dll "${references[@]}" "$here/References.cs"
	dotnet ../program/references.dll "$dotnet"/packs/*.App.Ref/*/ref/* >../index.scip
	rm -r ../program
}

pythonnet() {
	pip download -q --no-deps --no-binary pythonnet -d .. "pythonnet==$1"
	tar -xzf ../*.tar.gz --strip-components 3 "pythonnet-$1/src/runtime"
	find . -name '*.py' -delete
	roslyn
}

thrift() {
	copy_module github.com/apache/thrift "$1" lib/netstd/Thrift
	roslyn
}

project() {
	[ ! -e "$1/ready" ] || return 0
	rm -rf "$1"
	mkdir -p "$1/code"
	echo "preparing $1" >&2
	(cd "$1/code" && set -e && "${@:2}") >"$1/log" 2>&1 &
	wait $! || { tail "$1/log" >&2; exit 1; }
	touch "$1/ready"
}

project rxjs npm_package rxjs 7.8.2
project query-core npm_package @tanstack/query-core 5.108.9
project sh go_module mvdan.cc/sh/v3 v3.14.1
project bbolt go_module go.etcd.io/bbolt v1.5.0
project rich wheel rich 15.0.0
project werkzeug wheel werkzeug 3.1.9
project jinja wheel jinja2 3.1.6
project pythonnet pythonnet 3.0.5
project thrift thrift v0.25.0
project tokio crate tokio 1.55.0
project clap crate clap_builder 4.6.10
