# shellcheck shell=sh
# Prints hashes and metadata of config files, not their content.

# stamp NAME: prints HASH|FILE_SYSTEM|MODIFIED|INODE|CHANGED|NAME, if it exists. An unreadable file has no hash.
stamp() {
  [ ! -e "$1" ] || echo "$({ sha256sum <"$1"; } 2>/dev/null | cut -c1-64)|$(stat -L -f -c %T "$1")|$(stat -L -c '%Y|%i|%.9Z' "$1")|$1"
}

# with_includes NAME DEPTH
with_includes() {
  [ -e "$1" ] || return 0
  stamp "$1"
  [ "$2" -ge 8 ] || sed -n 's/^[[:space:]]*[Ii]nclude[[:space:]][[:space:]]*\([^#[:space:]]*\).*/\1/p' "$1" 2>/dev/null | while read -r pattern; do
    for file in $pattern; do with_includes "$file" $(($2 + 1)); done
  done
}

# stamps FOLDER NAME...: the named files, and the others that a reconfigure or restart makes Slurm read.
stamps() {
  cd "$1" || return
  shift
  for name; do stamp "$name"; done
  for name in acct_gather.conf burst_buffer.conf burst_buffer.lua ext_sensors.conf job_container.conf knl_generic.conf \
    mpi.conf namespace.yaml oci.conf plugstack.conf resources.yaml topology.conf topology.yaml; do
    with_includes "$name" 0
  done
}
