#!/usr/bin/env bash
# Installs StyleStream as a new user would, into clean venvs with empty caches, and tries it.
#
#   infra/try_install.sh [--no-models] [wheel] [git]
#
# The wheel is built from the working tree, and git gives the last commit. It needs Python, git,
# curl and 10 GB in TMPDIR. PYTHON names another Python. Root hands the trial over to `nobody`.
set -euo pipefail

models=yes
if [ "${1:-}" = --no-models ]; then models= && shift; fi
[ $# -gt 0 ] || set -- wheel git

try_models() {
    stylestream demo </dev/null
    stylestream alerts --data stylestream-demo --format csv | grep rising
    python -c '
from pathlib import Path
from stylestream.demo.feed import draw_feed
manifest = draw_feed(Path.cwd() / "drawings")
manifest.with_name("few.csv").write_text("".join(manifest.read_text().splitlines(True)[:21]))'
    stylestream run drawings/few.csv
}

try_import() {
    echo photo_id,city,taken_at,photographer,codeword >coded.csv
    for n in $(seq 200); do echo "$n,Paris,2024-0$((n % 4 + 1))-15,p$n,$((n % 7))"; done >>coded.csv
    stylestream import coded.csv
}

try_dashboard() {
    stylestream serve --port 0 2>serve.log &
    server=$!
    trap 'kill $server' EXIT
    for _ in $(seq 120); do url=$(grep -Eo 'http://[^ ]+' serve.log) && break || sleep 1; done
    cat serve.log
    for path in "" static/app.css static/vega.js; do
        curl --fail --silent --show-error --location --output /dev/null "${url%/}/$path"
    done
    trap - EXIT
    kill $server
    wait $server
}

try_route() {
    trap 'echo "error: this failed: $BASH_COMMAND" >&2' ERR
    export HOME="$work/$1"
    mkdir -p "$HOME/drawings" && cd "$HOME"
    "${PYTHON:-python3}" -m venv venv
    export PATH="$HOME/venv/bin:$PATH"
    if [ "$1" = wheel ]; then
        pip wheel --quiet --no-deps --wheel-dir dist "$work/tree"
        pip install --quiet dist/*.whl
    else
        pip install --quiet "git+file://$work/repository.git"
    fi
    pip check
    stylestream --version
    if [ "$models" ]; then try_models; else try_import; fi
    stylestream sql "SELECT throwIf(count() = 0) FROM histograms" >/dev/null
    stylestream report -o report.html
    grep -q 'src="data:image/svg' report.html
    try_dashboard
    stylestream repository models
    test -f models/detector/config.pbtxt
    stylestream backup store.backup
    stylestream restore store.backup --data restored
    echo "From $1, as $(id -un), on $(python --version): all worked."
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$(dirname "$0")/.."
git clone --quiet --bare --no-hardlinks . "$work/repository.git"
mkdir "$work/tree"
git ls-files --cached --others --exclude-standard | grep -vxFf <(git ls-files --deleted) |
    tar -cf - -T - | tar -xf - -C "$work/tree"

as_user=()
if [ "$(id -u)" = 0 ]; then
    chown -R nobody "$work"
    as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
fi
unset "${!STYLESTREAM_@}" "${!XDG_@}" HF_HOME HF_HUB_CACHE PYTHONPATH VIRTUAL_ENV
export work models PIP_CACHE_DIR="$work/pip"
export -f try_route try_models try_import try_dashboard
cd "$work"
for route in "$@"; do
    case $route in wheel | git) ;; *) echo "error: $route is neither wheel nor git" >&2 && exit 2 ;; esac
    ${as_user[@]+"${as_user[@]}"} bash -Eeuo pipefail -c "try_route $route"
    rm -rf "${work:?}/$route"
done
