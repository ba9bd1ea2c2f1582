#!/usr/bin/env bash
# Installs pak as a computing centre would, deletes its sources and build tree, and runs the tests
# of this directory on what is left.
#
# Usage: from_scratch.sh TARBALL|REPOSITORY direct|staged|moved [CONFIGURE_ARGUMENT]...
#
#   direct   make install, with a cJSON in a prefix of its own
#   staged   make install DESTDIR=..., with libdir=lib64, then unpacked at the prefix
#   moved    make install, then the prefix is renamed
#
# A tarball is built without the Autotools and git. Of a repository, HEAD is cloned.
set -euo pipefail

if (($# < 2)) || [[ ! $2 =~ ^(direct|staged|moved)$ ]]; then
    sed -n 's/^# \(Usage: .*\)/\1/p' "$0" >&2
    exit 2
fi
origin=$(realpath "$1")
way=$2
shift 2
tests=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/prefix
build=$work/source/build
build_path=$PATH

quietly() {
    PATH=$build_path "$@" >"$work/log" 2>&1 && return
    tail -n 40 "$work/log" >&2
    echo "from_scratch.sh: '$*' failed" >&2
    exit 1
}

# Their use is noted, as a build might ignore their failure.
forbid() {
    local tool
    mkdir "$work/forbidden"
    for tool; do
        printf '#!/bin/sh\necho %s >>"%s"\nexit 1\n' "$tool" "$work/used" >"$work/forbidden/$tool"
        chmod +x "$work/forbidden/$tool"
    done
    build_path=$work/forbidden:$PATH
}

configured() {
    sed -n "s/^$1 = //p" "$build/Makefile"
}

copy_cjson() {
    mkdir -p "$1/pkgconfig"
    cp -P "$(pkg-config --variable=libdir libcjson)"/libcjson.so* "$1"
    sed "s|^libdir=.*|libdir=$1|" "$(pkg-config --variable=pcfiledir libcjson)/libcjson.pc" \
        >"$1/pkgconfig/libcjson.pc"
}

if [[ -d $origin ]]; then
    quietly git -c safe.directory='*' clone "$origin" "$work/source"
    quietly autoreconf -i "$work/source"
else
    mkdir "$work/source"
    tar -xf "$origin" -C "$work/source" --strip-components=1
    api=$(sed -n "s/^am__api_version='\(.*\)'/\1/p" "$work/source/configure")
    forbid git m4 autoconf autoheader autom4te autoreconf libtoolize {aclocal,automake}{,"-$api"}
fi

mkdir "$build"
cd "$build"
[[ $way != staged ]] || set -- --libdir="$prefix/lib64" "$@"
if [[ $way == direct ]]; then
    export PAK_CJSON_DIR=$work/cjson
    copy_cjson "$PAK_CJSON_DIR"
    set -- PKG_CONFIG_PATH="$PAK_CJSON_DIR/pkgconfig" "$@"
fi
quietly ../configure --prefix="$prefix" "$@"
quietly make -j "$(nproc)"
if [[ $way == staged ]]; then
    quietly make install DESTDIR="$work/stage"
    [[ ! -e $prefix ]] || { echo "from_scratch.sh: DESTDIR was ignored" >&2 && exit 1; }
    mv "$work/stage$prefix" "$prefix"
else
    quietly make install
fi
if [[ -e $work/used ]]; then
    echo "from_scratch.sh: the tarball's build ran $(sort -u "$work/used" | xargs)" >&2
    exit 1
fi
if [[ $way == moved ]]; then
    mv "$prefix" "$work/elsewhere"
    prefix=$work/elsewhere
fi

MPICC=$(configured MPICC) MPICXX=$(configured MPICXX) MPIEXEC=$(configured MPIEXEC)
export MPICC MPICXX MPIEXEC
python=$(configured PYTHON)
cd "$work"
rm -rf source

PAK_PREFIX=$prefix PAK_CONFIGURED="$*" PYTHONDONTWRITEBYTECODE=1 \
    "${python:-python3}" -m pytest --rootdir="$tests/../.." "$tests"
