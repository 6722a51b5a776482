# shellcheck shell=sh
# Lets Slurm's programs read a private copy of the config. Given the real one, "slurmd -G" needs root for the cgroups
# and the key, and as root it replaces the running daemon's socket.

# copy_config SLURM_CONF: fills a new folder, $copy. whole.conf and gres.conf have includes written out and no passwords.
copy_config() {
  copy=$(mktemp -d "${TMPDIR:-/tmp}/gresdeck-copy.XXXXXX") || return
  : >"$copy/gres.conf"
  CONF=$1 GRES=$([ ! -e "${1%/*}/gres.conf" ] || echo "${1%/*}/gres.conf") COPY=$copy awk '
    function beside(file, name) { sub(/[^\/]*$/, "", file); return name ~ /^\// ? name : file name }
    function read(file, out, depth,    line, more, status, name) {
      while (depth < 32 && (status = getline line <file) > 0) {
        sub(/\r$/, "", line); gsub(/\\#/, "", line); sub(/#.*/, "", line)
        if (sub(/\\[ \t]*$/, "", line)) { more = more line; continue }
        line = more line; more = ""
        sub(/^[ \t]+/, "", line); sub(/[ \t]+$/, "", line); gsub(/[ \t]*=[ \t]*/, "=", line)
        if (match(tolower(line), /^clustername=[^ \t]+/)) cluster = tolower(substr(line, 13, RLENGTH - 12))
        if (tolower(line) ~ /^include[ \t]/) {
          name = substr(line, 8); sub(/^[ \t]+/, "", name); gsub(/%c/, cluster, name)
          if (!read(beside(ENVIRON["CONF"], name), out, depth + 1) && !read(beside(file, name), out, depth + 1)) unread = name
        } else if (line != "" && tolower(line) !~ /^[a-z]*pass=/) print line >out
      }
      close(file)
      return status == 0
    }
    BEGIN {
      if (!read(ENVIRON["CONF"], ENVIRON["COPY"] "/whole.conf", 0)) unread = ENVIRON["CONF"]
      if (ENVIRON["GRES"] != "" && !read(ENVIRON["GRES"], ENVIRON["COPY"] "/gres.conf", 0)) unread = ENVIRON["GRES"]
      if (unread != "") { print "gresdeck: cannot read " unread; exit 1 }
    }' && (umask 077; head -c 1024 /dev/urandom >"$copy/slurm.key")
}

# settings KEY|KEY...: prints the node lines and the named settings. Other settings load plugins that act on the host.
settings() {
  KEYS="^(clustername|authtype|credtype|plugindir|grestypes|selecttype|selecttypeparameters|slurmdparameters|$1)=" awk '
    tolower($1) ~ /^nodename=/ { print; next }
    tolower($1) !~ /^(partitionname|nodeset|downnodes)=/ { for (i = 1; i <= NF; i++) if (tolower($i) ~ ENVIRON["KEYS"]) print $i }
  ' "$copy/whole.conf"
}

# ask_slurmd SLURMD SLURM_CONF NODE DYNAMIC_NODE_LINE: prints what "slurmd -G" does, which is the GPUs in IDX order.
ask_slurmd() (
  copy=
  trap '[ -z "$copy" ] || rm -rf "$copy"' EXIT
  copy_config "$2" || exit
  { settings 'slurmctldhost|controlmachine'; printf '%s\n' "$4" ProctrackType=proctrack/pgid "SlurmdSpoolDir=$copy"; } >"$copy/slurm.conf"
  case $("$1" -V) in
    *' 1'?.* | *' 20.'*) ;;
    *' 2'[123].*) echo CgroupPlugin=cgroup/v1 ;;
    *) echo CgroupPlugin=disabled ;;
  esac >"$copy/cgroup.conf"
  # SLURM_CONFIG_FETCH keeps auth/slurm from opening its socket.
  SLURM_CONFIG_FETCH=1 timeout -k 2 50 "$1" -G -N "$3" -f "$copy/slurm.conf" 2>&1 </dev/null
)
