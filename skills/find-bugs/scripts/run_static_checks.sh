#!/usr/bin/env bash
# Runs a project's own compilers and linters, and prints what they say as Markdown.
#
#   run_static_checks.sh [folder] > .bugaudit/static-analysis.md
#
# The checks run on a temporary copy, offline, and never in a fixing mode. They are NOT sandboxed: a build or a
# linter's config is the project's own code, so run this only on a project that you trust.
# It needs bash 3.2 and POSIX tools, and always exits 0.
#
#   CHECK_TIMEOUT   seconds for one check (120)
#   TOTAL_TIMEOUT   seconds after which no further check starts (540)
#   MAX_LINES       lines shown for one check (100)

# shellcheck disable=SC2016 # Backticks in single quotes are Markdown, and `$` there is for another interpreter.

number_or() { case $1 in '' | *[!0-9]*) echo "$2" ;; *) echo $((10#$1)) ;; esac; }
check_timeout=$(number_or "${CHECK_TIMEOUT:-}" 120)
total_timeout=$(number_or "${TOTAL_TIMEOUT:-}" 540)
max_lines=$(number_or "${MAX_LINES:-}" 100)

main() {
  printf '# Static analysis\n\n'
  origin=$(CDPATH='' cd -- "${1:-.}" 2>/dev/null && pwd -P) || give_up "\`${1:-.}\` is not a folder."
  work=$(mktemp -d "${TMPDIR:-/tmp}/static-checks.XXXXXX") || give_up "no temporary folder could be made."
  trap clean_up EXIT
  trap 'exit 0' INT TERM HUP PIPE
  work=$(cd "$work" && pwd -P)
  copy=$work/copy
  make_copy || give_up "the project could not be copied."
  stay_offline

  check_node
  check_python
  check_go
  check_rust
  check_jvm
  check_dotnet
  check_php
  check_ruby
  check_fallbacks

  [ -s "$work/summary" ] || give_up "no known toolchain was detected."
  printf '| Check | Folder | Result |\n|---|---|---|\n'
  cat "$work/summary"
  printf '\n%s\n' "A compile or type error is a finding, once you have seen it in the code. A lint message is only a lead." \
    "A missing tool, dependency or generated file, or a toolchain that is too old, is never a bug, and nor are the errors that follow from it. A check that did not run does not show that the code is clean."
  cat "$work/details"
}

give_up() {
  echo "No checks were run: $1"
  exit 0
}

# shellcheck disable=SC2317,SC2329 # Called by the trap.
clean_up() {
  stop_group "${running:-}"
  stop_group "${watchdog:-}"
  cd / && chmod -R u+w "$work" 2>/dev/null
  rm -rf "$work"
}

# ---- The copy ----

list_files() {
  if git rev-parse --is-inside-work-tree >/dev/null 2>&1 && ! git check-ignore -q .; then
    git -c core.fsmonitor=false ls-files -z --cached --others --exclude-standard
  else
    find . -type d \( -name .git -o -name node_modules -o -name .venv -o -name venv -o -name target \
      -o -name __pycache__ -o -name .bugaudit -o -name 'static-checks.*' \) -prune -o -type f -print0
  fi
}

make_copy() {
  mkdir "$copy" && cd "$origin" || return 1
  : >"$work/details"
  : >"$work/finished"
  local file dir
  list_files | while IFS= read -r -d '' file; do
    case $file in *$'\n'*) continue ;; esac
    if [ -f "$file" ] && [ ! -L "$file" ]; then printf './%s\n' "${file#./}"; fi
  done | LC_ALL=C sort -u >"$work/all"
  # Fixtures are often broken on purpose, and vendored code is someone else's.
  grep -Ev '/(_*fixtures?_*|testdata|vendor|third_party|node_modules)/' "$work/all" >"$work/own"
  [ -s "$work/all" ] || return 0
  tr '\n' '\0' <"$work/all" | tar -cf - --null -T - | tar -xf - -C "$copy" || return 1

  # Each package is linked by itself, so that a cache written beside them stays in the copy.
  while IFS= read -r dir; do
    [ -d "$origin/$dir/node_modules" ] || continue
    mkdir "$copy/$dir/node_modules" 2>/dev/null || continue
    find "$origin/$dir/node_modules/" -mindepth 1 -maxdepth 1 \( -name .bin -o ! -name '.*' \) \
      -exec sh -c 'ln -s "$@" "$0"' "$copy/$dir/node_modules/" {} +
  done < <(folders_with 'package\.json')
}

stay_offline() {
  export CI=true NO_COLOR=1 PYTHONDONTWRITEBYTECODE=1 PIP_NO_INDEX=1 UV_OFFLINE=1 PYRIGHT_PYTHON_IGNORE_WARNINGS=1
  export npm_config_offline=true npm_config_update_notifier=false COREPACK_ENABLE_NETWORK=0
  export GOPROXY=off GOTOOLCHAIN=local GOFLAGS=-buildvcs=false
  export CARGO_NET_OFFLINE=true RUSTUP_AUTO_INSTALL=0 CARGO_TARGET_DIR="$work/cargo"
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1
  export DOTNET_GENERATE_ASPNET_CERTIFICATE=false MSBUILDDISABLENODEREUSE=1
}

# folders_with <regular expression for a file's name>
folders_with() { grep -E "/($1)\$" "$work/own" | sed 's|/[^/]*$||' | LC_ALL=C sort -u; }

# outermost: keeps the folders on its input that are not inside another of them.
outermost() {
  awk '{ for (up = $0; sub(/\/[^\/]*$/, "", up);) if (up in seen) next; seen[$0]; print }'
}

# list_sources <extension>: writes $work/sources, and fails if there are none.
list_sources() { grep -E "\\.$1\$" "$work/own" >"$work/sources"; }

# path_for <folder>: PATH with the package's own tools first.
path_for() {
  local dir=$1 bin path=''
  while :; do
    for bin in "$copy/$dir/node_modules/.bin" "$origin/$dir/.venv/bin" "$origin/$dir/venv/bin"; do
      if [ -d "$bin" ]; then path=$path$bin:; fi
    done
    [ "$dir" = . ] && break
    dir=${dir%/*}
  done
  printf '%s' "$path$PATH"
}

has_tool() { PATH=$(path_for "$1") command -v "$2" >/dev/null 2>&1; }

# ---- Running and reporting ----

stop_group() { if [ -n "$1" ]; then kill -KILL -- "-$1" 2>/dev/null; fi; }

# Job control gives the command a process group of its own, so its children end with it. macOS has no `timeout`.
run_limited() {
  local dir=$1 status
  shift
  rm -f "$work/timed-out"
  set -m
  (cd "$copy/$dir" && PATH=$(path_for "$dir") && exec "$@") </dev/null >"$work/output" 2>&1 &
  running=$!
  (sleep "$check_timeout" && : >"$work/timed-out" && stop_group "$running") </dev/null >/dev/null 2>&1 &
  watchdog=$!
  set +m
  wait "$running"
  status=$?
  stop_group "$running"
  stop_group "$watchdog"
  wait "$watchdog"
  running='' watchdog=''
  return $status
} 2>/dev/null

# record <name> <folder> <result>
record() {
  local dir=${2#./}
  printf '| %s | `%s` | %s |\n' "$1" "${dir//|/\\|}" "$3" >>"$work/summary"
}

lacking="command not found|: not found|is not installed|[Cc]annot find (module|package) .[^.]|TS2688|TS7016|TS25(80|91)|No module named|import-(not-found|untyped)|reportMissingImports|could not be resolved|Could not resolve|offline|GOPROXY=off|no required module|missing go\\.sum|requires (go|rustc)|no such command|no matching package|package [^ ]+ does not exist|release version [0-9]+ not supported|invalid (source|target) release|NU1[0-9]{3}|NETSDK[0-9]{4}|cannot load such file"

# check <name> <folder> <program> [argument…]
check() {
  local name=$1 dir=$2 result lines
  shift 2
  if ! has_tool "$dir" "$1"; then
    record "$name" "$dir" "unavailable: \`$1\` is not installed"
    return
  fi
  if [ "$SECONDS" -ge "$total_timeout" ]; then
    record "$name" "$dir" "not run: out of time"
    return
  fi
  if run_limited "$dir" "$@"; then
    result=passed
  elif [ -e "$work/timed-out" ]; then
    result="timed out after $check_timeout s"
  elif LC_ALL=C grep -Eq "$lacking" "$work/output"; then
    result="incomplete: something is not installed, so its errors may not be bugs"
  else
    result="reported problems"
  fi
  record "$name" "$dir" "$result"
  case $name:$result in *' syntax':*) ;; *:passed | *:reported*) printf '%s/\n' "$dir" >>"$work/finished" ;; esac

  grep -q '[^[:space:]]' "$work/output" || return 0
  lines=$(awk 'END { print NR }' "$work/output")
  {
    printf '\n## %s in `%s`\n\n' "$name" "${dir#./}"
    # Indented, not fenced, so that nothing a tool prints can end the block.
    head -n "$max_lines" "$work/output" | LC_ALL=C tr -d '\000-\010\013-\032\034-\037' | COPY="$copy/" LC_ALL=C awk '{
      gsub(/\033\[[0-9;]*[A-Za-z]|\033/, "")
      while ((at = index($0, ENVIRON["COPY"])) > 0) $0 = substr($0, 1, at - 1) substr($0, at + length(ENVIRON["COPY"]))
      print "    " substr($0, 1, 500)
    }'
    if [ "$lines" -gt "$max_lines" ]; then printf '\n%s more lines are not shown.\n' $((lines - max_lines)); fi
  } >>"$work/details"
}

# check_each <name> <regular expression for the file that marks a package> <program> [argument…]
check_each() {
  local name=$1 marker=$2 dir
  shift 2
  while IFS= read -r dir; do check "$name" "$dir" "$@"; done < <(folders_with "$marker")
}

# check_syntax <name> <extension> <program> [argument…]: runs the program on each file, and shows those it rejects.
check_syntax() {
  local name="$1 syntax" extension=$2
  shift 2
  list_sources "$extension" || return 0
  if ! has_tool . "$1"; then
    record "$name" . "unavailable: \`$1\` is not installed"
    return
  fi
  check "$name" . sh -c 'status=0
    while IFS= read -r file; do said=$("$@" "$file" 2>&1) || { status=1; printf "%s\n" "$said"; }; done <"$0"
    exit $status' "$work/sources" "$@"
}

# ---- The toolchains ----

check_node() {
  local dir
  while IFS= read -r dir; do
    # With references only a build checks anything. What it emits stays in the copy.
    if grep -q '^[^/]*"references"' "$copy/$dir/tsconfig.json"; then
      check tsc "$dir" tsc --build --force --pretty false
    else
      check tsc "$dir" tsc --noEmit --pretty false
    fi
  done < <(folders_with 'tsconfig\.json')
  check_each eslint 'eslint\.config\.[cm]?[jt]s|\.eslintrc(\.[a-z]+)?' eslint .
  check_each biome 'biome\.jsonc?' biome lint --vcs-enabled=false .
  check_each oxlint '\.oxlintrc\.jsonc?' oxlint .
  # Where a transpiler is in use, a .js file may hold JSX or types that Node itself cannot parse.
  if grep -rqsE --include=package.json --exclude-dir=node_modules 'react|babel|flow-bin|solid-js|webpack|esbuild|swc|parcel' "$copy"; then
    check_syntax JavaScript '[cm]js' node --check
  else
    check_syntax JavaScript '[cm]?js' node --check
  fi
}

check_python() {
  list_sources py || return 0
  check 'Python syntax' . python3 -I -X utf8 -W ignore -c '
import sys
failed = False
for path in open(sys.argv[1], errors="surrogateescape").read().split("\n")[:-1]:
    try:
        compile(open(path, "rb").read(), path, "exec")
    except (SyntaxError, ValueError) as error:
        failed = True
        print("%s:%s: %s (Python %d.%d)" % (path, getattr(error, "lineno", 1), error.args[0], *sys.version_info[:2]))
sys.exit(failed)' "$work/sources"
  if has_tool . pyflakes && ! has_tool . ruff; then
    check pyflakes . pyflakes .
  else
    check ruff . ruff check --no-fix --no-fix-only --no-cache --select=F,B,PLE --ignore=F401,F403,F405,F541 \
      --output-format=concise .
  fi
  local dir
  while IFS= read -r dir; do
    if [ -f "$copy/$dir/pyrightconfig.json" ] || grep -qs '^\[tool\.pyright' "$copy/$dir/pyproject.toml"; then
      check pyright "$dir" pyright
    elif (cd "$copy/$dir" && grep -Eqs '^\[(tool\.)?mypy' pyproject.toml setup.cfg mypy.ini .mypy.ini); then
      check mypy "$dir" mypy --no-pretty .
    elif has_tool "$dir" mypy; then
      check 'mypy (not adopted: leads only)' "$dir" mypy --ignore-missing-imports .
    fi
  done < <(folders_with 'pyproject\.toml|setup\.(py|cfg)|\.?mypy\.ini|pyrightconfig\.json' | grep . || echo .)
}

check_go() {
  check_each 'go build' 'go\.mod' go build -o /dev/null ./...
  check_each 'go vet' 'go\.mod' go vet ./...
}

check_rust() {
  local dir
  while IFS= read -r dir; do
    check 'cargo check' "$dir" cargo check --offline --workspace --quiet --message-format=short
    check 'cargo clippy' "$dir" cargo clippy --offline --workspace --quiet --message-format=short -- \
      -Aclippy::style -Aclippy::complexity -Aclippy::perf
  done < <(folders_with 'Cargo\.toml' | outermost)
}

# The mvnw and gradlew wrappers are never used, because they download.
check_jvm() {
  local dir
  while IFS= read -r dir; do
    check maven "$dir" mvn --offline --batch-mode --quiet compile
  done < <(folders_with 'pom\.xml' | outermost)
  while IFS= read -r dir; do
    check gradle "$dir" gradle --offline --no-daemon --quiet classes
  done < <(folders_with '(build|settings)\.gradle(\.kts)?' | outermost)
  [ -z "$(folders_with 'pom\.xml|(build|settings)\.gradle(\.kts)?')" ] || return 0

  mkdir "$work/classes"
  if list_sources kt; then
    check 'kotlinc (no build file: leads only)' . kotlinc -nowarn -d "$work/classes" .
  elif list_sources java; then
    sed 's/["\\]/\\&/g; s/.*/"&"/' "$work/sources" >"$work/quoted"
    check javac . javac -proc:none -encoding UTF-8 -d "$work/classes" "@$work/quoted"
  fi
}

check_dotnet() {
  local project
  mkdir "$work/no-packages"
  while IFS= read -r project; do
    # With an empty folder as its only source, restoring uses the packages that the machine already has.
    check 'dotnet build' "${project%/*}" dotnet build "./${project##*/}" --verbosity:quiet --source "$work/no-packages" \
      -p:NuGetAudit=false -p:UseSharedCompilation=false -p:UseAppHost=false -p:TreatWarningsAsErrors=false
  done < <(grep -E '\.(cs|fs|vb)proj$' "$work/own")
}

check_php() {
  check_syntax PHP php php -n -d display_errors=1 -d short_open_tag=0 -l
}

check_ruby() {
  check_syntax Ruby rb ruby --disable-gems -c
  check_each rubocop '\.rubocop\.yml' rubocop --lint --format=emacs --cache=false
}

# fall_back <folder> <what the command would run> <program> [argument…]: only where no linter or compiler finished.
fall_back() {
  local dir=$1 recipe=$2
  shift 2
  if DIR="$dir/" awk 'index($0, ENVIRON["DIR"]) == 1 { found = 1 } END { exit !found }' "$work/finished"; then return; fi
  if printf '%s\n' "$recipe" | grep -Eq -- '--(fix|write|apply|auto-?correct)|fmt .*-w'; then
    record "$*" "$dir" "not run: it has a fixing mode"
  else
    check "$*" "$dir" "$@"
  fi
}

check_fallbacks() {
  local dir name recipe
  while IFS= read -r dir; do
    recipe=$(awk '/^lint *:/ { on = 1; print; next } !/^\t/ { on = 0 } on' "$copy/$dir/Makefile")
    if [ -n "$recipe" ]; then fall_back "$dir" "$recipe" make lint; fi
  done < <(folders_with Makefile)
  while IFS= read -r dir; do
    for name in check lint; do
      recipe=$(grep -Eo "\"$name\" *: *\"([^\"\\\\]|\\\\.)*\"" "$copy/$dir/package.json") || continue
      fall_back "$dir" "$recipe" npm run "$name"
      break
    done
  done < <(folders_with 'package\.json')
}

main "$@"
exit 0
