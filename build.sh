#!/usr/bin/env bash
# Usage: ./build.sh demo | test | check | dist | trial | bench NAME [OPTIONS]
# Each first makes .venv, and installs Java, if they are needed.
set -euo pipefail
cd "$(dirname "$0")"
venv=$PWD/.venv

has() { command -v "$1" >/dev/null; }
fail() { echo "build.sh: $1" >&2; exit 2; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

find_python() {
  for python in python3 python3.15; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null && echo "$python" && return
  done
  fail "tenor needs Python 3.15 or newer."
}

pip() { "$venv/bin/python" -m pip "$1" --quiet --constraint constraints.txt "${@:2}"; }

make_venv() {
  local wanted python
  wanted=$(echo "$PWD" | cat - pyproject.toml constraints.txt | cksum)
  [ "$(cat "$venv/.installed" 2>/dev/null)" = "$wanted" ] && return
  python=$(find_python)
  echo "Installing tenor and its libraries in .venv" >&2
  "$python" -m venv --clear "$venv" || fail "Python's venv module is missing (on Debian: apt install python3-venv)."
  pip install --editable '.[dev]'
  echo "$wanted" >"$venv/.installed"
}

# kenlm's release has a Cython wrapper that no Python after 3.12 compiles. Generated afresh, it does.
install_kenlm() {
  compgen -G "$venv/wheels/kenlm-*.whl" >/dev/null && return
  echo "Compiling kenlm" >&2
  local source
  source=$(mktemp -d)
  pip download --no-deps --no-binary kenlm --dest "$source" kenlm
  tar --extract --strip-components 1 --file "$source"/kenlm-*.tar.gz --directory "$source"
  "$venv/bin/cython" --cplus -3 "$source/python/kenlm.pyx"
  pip wheel --wheel-dir "$venv/wheels" "$source"
  pip install "$venv"/wheels/kenlm-*.whl
  rm -rf "$source"
}

# tenor's own search, so that this script and the steps agree on whether there is a Java.
has_java() { "$venv/bin/python" -c 'from tenor.jobs.runtime.session import find_java; find_java()' 2>/dev/null; }

install_java() {
  has_java && return
  echo "Installing Java, which Spark needs" >&2
  if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    "$conda" create --quiet --yes --prefix "$venv/java" --channel conda-forge 'openjdk=17'
    ln -sfn "$venv/java/lib/jvm" "$venv/lib/jvm"
  elif has apt-get; then
    as_root apt-get update --quiet && as_root apt-get install --quiet --yes default-jre-headless
  elif has dnf; then
    as_root dnf install --assumeyes java-21-openjdk-headless
  elif has brew; then
    brew install openjdk@17
    ln -sfn "$(brew --prefix openjdk@17)/libexec/openjdk.jdk/Contents/Home" "$venv/lib/jvm"
  fi
  has_java || fail "Install Java 17 or newer, or point JAVA_HOME at one."
}

check_types() {
  # mypy finds packages by folder, and here the folders get their names only at installation.
  local root=build/typed/tenor
  rm -rf "$root" && mkdir -p "$root"
  ln -s "$PWD"/api/*.py "$PWD"/{conf,jobs,schemas,udfs} "$root"
  MYPYPATH=build/typed "$venv/bin/mypy" --package tenor
  MYPYPATH=build/typed "$venv/bin/mypy" benchmarks
}

# The wheels of tenor and kenlm, and for spark-submit a script and an environment with all extras.
pack() {
  local env=build/environment
  rm -rf build/lib "$env" dist
  "$venv/bin/python" -m build --wheel . >/dev/null
  cp "$venv"/wheels/kenlm-*.whl dist
  pip install --target "$env/lib" dist/*.whl rjieba
  rm -rf "$env"/lib/{bin,py4j*,pyspark*} # A cluster brings its own pyspark.
  "$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_python_version())' >"$env/version"
  cp conf/packed-python.sh "$env/python"
  tar --create --directory "$env" . | gzip -1 >dist/tenor-environment.tar.gz
  cp api/__main__.py dist/submit.py
  ls dist/*
}

command=${1:-}
shift || true
case $command in
  check) make_venv ;;
  demo) make_venv; install_java ;;
  dist) make_venv; install_kenlm ;;
  test | trial | bench) make_venv; install_java; install_kenlm ;;
  *) fail "name one of demo, test, check, dist, trial, bench." ;;
esac

case $command in
  demo)
    mkdir -p work/demo
    "$venv/bin/tenor" init demo >work/demo/pipeline.yaml
    "$venv/bin/tenor" run work/demo/pipeline.yaml "$@"
    ;;
  test) "$venv/bin/pytest" "$@" ;;
  check)
    "$venv/bin/ruff" check .
    "$venv/bin/ruff" format --check .
    check_types
    ;;
  dist) pack ;;
  trial) pack; "$venv/bin/python" -m benchmarks.trial "$@" ;;
  bench) "$venv/bin/python" -m benchmarks "$@" ;;
esac
