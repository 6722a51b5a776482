# shellcheck shell=sh disable=SC2016
# FOLDER UPLOAD SHA256 NODE. The script outlives the connection, and mkdir lets it start only once.
umask 077
mkdir -p "${1%/*}" && cat "$2/script" >"$1.new" && rm -r "$2" || exit
[ "$(sha256sum <"$1.new")" = "$3  -" ] || exit 70
mkdir "$1" || exit 0
mv "$1.new" "$1/script" && chmod 700 "$1/script" && cd / || exit
scope=
[ ! -d /run/systemd/system ] || scope='systemd-run --quiet --scope'
SLURMD_NODENAME=$4 $scope setsid flock -o "$1/lock" sh -c '(umask 022; "$0/script") >"$0/output" 2>&1; echo $? >"$0/status"' "$1" </dev/null >/dev/null 2>&1 &
for _ in $(seq 300); do [ ! -e "$1/output" ] || break; sleep 0.1; done
flock -w 3 "$1/lock" true || :
