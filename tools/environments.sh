# shellcheck shell=bash
# Installs what a ./dev command needs, under build/. Sourced by ./dev, which sets $root and $build.
# An install is skipped while the file that lists its packages is unchanged.
: "${root:?}" "${build:?}"

is_current() { cmp -s "$1" "$2/.installed-from"; }
mark_current() { mkdir -p "$2" && cp "$1" "$2/.installed-from"; }

download_micromamba() {
  local platform=linux-64
  [ "$(uname -m)" = x86_64 ] || platform=linux-aarch64
  echo "Downloading micromamba, since none of micromamba, mamba and conda is installed" >&2
  mkdir -p "$(dirname "$1")"
  curl --fail --silent --show-error --location --output "$1.part" \
    "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" ||
    fail "micromamba could not be downloaded. Install micromamba, mamba or conda, and run this again."
  chmod +x "$1.part"
  mv "$1.part" "$1"
}

# Sets $installer.
need_conda() {
  if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
    installer=$build/micromamba/micromamba
    export MAMBA_ROOT_PREFIX=$build/micromamba
    [ -x "$installer" ] || download_micromamba "$installer"
  fi
}

# install_conda_environment SPECIFICATION PREFIX
install_conda_environment() {
  is_current "$1" "$2" && return
  need_conda
  echo "Installing ${1#"$root"/} into ${2#"$root"/}" >&2
  rm -rf "$2"
  logged install "$installer" env create --quiet --yes --prefix "$2" --file "$1" >&2
  mark_current "$1" "$2"
}

# conda_packages PREFIX...; each record is named for its package, version and build.
conda_packages() {
  local prefix
  for prefix in "$@"; do (cd "$prefix/conda-meta" && printf '%s\n' *.json); done
}

formulae() { sed -n 's/^brew "\(.*\)"$/\1/p' "$root/environments/Brewfile"; }

has_formulae() {
  local prefix formula
  prefix=$(brew --prefix)
  for formula in $(formulae); do [ -e "$prefix/opt/$formula" ] || return 1; done
}

# Prints the versions of the compiler, the SDK and the formulae, each of whose `opt` links names its version.
macos_packages() {
  local formula
  c++ --version
  xcrun --show-sdk-version
  for formula in $(formulae); do readlink "$libraries/opt/$formula"; done
}

# need_formulae NAME...
need_formulae() { brew list "$@" >/dev/null 2>&1 || logged install brew install "$@" >&2; }

install_brewfile() {
  command -v brew >/dev/null || fail "aneprof's libraries come from Homebrew. Install it from https://brew.sh."
  is_current "$root/environments/Brewfile" "$build" && has_formulae && return
  logged install brew bundle --no-upgrade --file "$root/environments/Brewfile" >&2
  mark_current "$root/environments/Brewfile" "$build"
}

# Sets $libraries, the prefix that holds CMake, the C++ libraries and, on Linux, the compiler.
need_build_tools() {
  if on_macos; then
    install_brewfile
    libraries=$(brew --prefix)
  else
    libraries=$build/env
    install_conda_environment "$root/environments/build.yml" "$libraries"
  fi
  export PATH=$libraries/bin:$PATH
}

# Sets $llvm, the prefix that holds clang-format, clang-tidy, shellcheck and actionlint.
need_llvm() {
  if on_macos; then
    need_formulae actionlint llvm shellcheck
    llvm=$(brew --prefix llvm)
  else
    llvm=$build/env-llvm
    install_conda_environment "$root/environments/llvm.yml" "$llvm"
  fi
  export PATH=$PATH:$llvm/bin
}

# Sets $macos_libraries, and lays out a macOS system root from Zig's copy of the C headers.
need_macos_libraries() {
  macos_libraries=$build/env-macos
  CONDA_SUBDIR=osx-arm64 CONDA_OVERRIDE_OSX=14.0 \
    install_conda_environment "$root/environments/macos.yml" "$macos_libraries"
  local zig_libc=$llvm/lib/zig/libc folder
  mkdir -p "$macos_libraries/sysroot/usr/lib" "$macos_libraries/borrowed/include"
  ln -sfn "$zig_libc/include/any-macos-any" "$macos_libraries/sysroot/usr/include"
  ln -sf "$zig_libc/darwin/libSystem.tbd" "$macos_libraries/sysroot/usr/lib/"
  # These headers are the same on every platform.
  for folder in "$libraries"/include/{boost,nlohmann,CLI,toml*,google,absl,onnxruntime,utf8_*,libpq-fe.h,postgres_ext.h}; do
    ln -sf "$folder" "$macos_libraries/borrowed/include/"
  done
}

# The Core ML test double needs GNUstep, which conda-forge does not have.
can_build_double() { ! on_macos && command -v apt-get >/dev/null; }

# unpack_debian_packages LIST FOLDER; only those that the system lacks, and without root.
unpack_debian_packages() {
  local packages=$1 folder=$2 package
  is_current "$packages" "$folder" && return
  echo "Installing ${packages#"$root"/} into ${folder#"$root"/}" >&2
  rm -rf "$folder"
  mkdir -p "$folder"/apt/{lists,archives}/partial
  local apt=(apt-get -qq -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
  logged install "${apt[@]}" update >&2
  logged install xargs "${apt[@]}" install --download-only --no-install-recommends <"$packages" >&2
  for package in "$folder"/apt/archives/*.deb; do
    if [ -f "$package" ]; then dpkg --extract "$package" "$folder"; fi
  done
  rm -rf "$folder/apt"
  mark_current "$packages" "$folder"
}

# Sets $objective_c.
need_objective_c() {
  objective_c=$build/env-objc
  unpack_debian_packages "$root/environments/objc.txt" "$objective_c"
}

# Puts Node.js on the PATH, and installs the dashboard's packages.
need_web_packages() {
  local web=$root/clients/web
  if on_macos; then
    install_brewfile
  else
    install_conda_environment "$root/environments/web.yml" "$build/env-web"
    export PATH=$build/env-web/bin:$PATH
  fi
  is_current "$web/package-lock.json" "$web/node_modules" && return
  echo "Installing clients/web/package-lock.json into clients/web/node_modules" >&2
  logged install npm --prefix "$web" ci --no-audit --no-fund --loglevel=error >&2
  mark_current "$web/package-lock.json" "$web/node_modules"
}

# Sets $ANEPROF_TEST_BROWSER to the Chromium on the PATH, or else to Debian's. On any other system it stays
# empty, and Playwright downloads its own.
need_browser() {
  local folder=$build/env-browser
  need_python browser
  ANEPROF_TEST_BROWSER=${ANEPROF_TEST_BROWSER:-$(command -v chromium || true)}
  export ANEPROF_TEST_BROWSER
  [ -z "$ANEPROF_TEST_BROWSER" ] || return 0
  if ! grep -qsx ID=debian /etc/os-release; then
    logged install "$python" -m playwright install chromium >&2
    return
  fi
  unpack_debian_packages "$root/environments/browser.txt" "$folder"
  ANEPROF_TEST_BROWSER=$root/tools/unpacked_chromium.sh
}

# On a Mac, Selenium fetches Firefox itself.
need_firefox() {
  need_python firefox
  on_macos || install_conda_environment "$root/environments/firefox.yml" "$build/env-firefox"
}

add_torch_from_conda() {
  local packages=$root/environments/torch.txt prefix=$build/env-python
  is_current "$packages" "$prefix/torch" && return
  need_conda
  echo "Installing environments/torch.txt into build/env-python" >&2
  logged install "$installer" install --quiet --yes --override-channels --channel conda-forge \
    --prefix "$prefix" --file "$packages" >&2
  mark_current "$packages" "$prefix/torch"
}

# need_python [SET...]; sets $python, which has the packages of environments/python/tests.txt and of each SET.txt.
need_python() {
  local base sets=$root/environments/python name
  if on_macos; then
    install_brewfile
    base=$(brew --prefix python@3.12)/bin/python3.12
  else
    install_conda_environment "$root/environments/python.yml" "$build/env-python"
    base=$build/env-python/bin/python
  fi
  python=$build/venv/bin/python
  if [ ! -x "$python" ] || ! is_current "$sets/tests.txt" "$build/venv/sets/tests"; then
    logged install "$base" -m venv --clear --system-site-packages "$build/venv"
  fi
  for name in tests "$@"; do
    if [ "$name" = torch ] && ! on_macos; then add_torch_from_conda; fi
    is_current "$sets/$name.txt" "$build/venv/sets/$name" && continue
    echo "Installing environments/python/$name.txt into build/venv" >&2
    logged install "$python" -m pip install --quiet --disable-pip-version-check --requirement "$sets/$name.txt" >&2
    mark_current "$sets/$name.txt" "$build/venv/sets/$name"
  done
}

# Sets $ANEPROF_TEST_POSTGRESQL_BIN, since a system may have another PostgreSQL, and puts SeaweedFS on the PATH.
need_servers() {
  if on_macos; then
    need_formulae postgresql@18 seaweedfs
    ANEPROF_TEST_POSTGRESQL_BIN=$(brew --prefix postgresql@18)/bin
  else
    install_conda_environment "$root/environments/servers.yml" "$build/env-servers"
    ANEPROF_TEST_POSTGRESQL_BIN=$build/env-servers/bin
  fi
  export ANEPROF_TEST_POSTGRESQL_BIN PATH=$PATH:$ANEPROF_TEST_POSTGRESQL_BIN
}

# Sets $packaging_python, which has no packages, and puts patchelf on the PATH. A Mac has its own tools for that.
# shellcheck disable=SC2034
need_packaging_tools() {
  if on_macos; then
    install_brewfile
    packaging_python=$(brew --prefix python@3.12)/bin/python3.12
  else
    install_conda_environment "$root/environments/package.yml" "$build/env-package"
    packaging_python=$build/env-package/bin/python
    export PATH=$PATH:$build/env-package/bin
  fi
}

# Puts GNU time on the PATH.
need_bench_programs() {
  if on_macos; then
    need_formulae gnu-time
  else
    install_conda_environment "$root/environments/bench.yml" "$build/env-bench"
    export PATH=$build/env-bench/bin:$PATH
  fi
}
