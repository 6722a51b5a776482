# shellcheck shell=bash
# Installs missing Debian or Ubuntu packages for ./gresdeck and dev/test. None of them is a daemon.

# shellcheck disable=SC2034
window_packages=(libgtk-3-0 libxtst6 fonts-dejavu-core fonts-inter openssh-client)

is_installed() {
  # Newer releases renamed some libraries with a t64 suffix.
  dpkg-query -W -f '${db:Status-Status}\n' "$1" "$1t64" 2>/dev/null | grep -x installed >/dev/null || [[ ${PIPESTATUS[1]} == 0 ]]
}

# may_install WHAT COMMAND: says what is about to be installed, and asks at a terminal. Without one, only root goes on.
may_install() {
  echo "gresdeck: $1" >&2
  if [[ -t 0 && -t 2 ]]; then
    local answer
    read -r -p "Install now? [y/N] " answer
    [[ $answer != [yY]* ]] || return 0
  elif [[ $EUID == 0 ]]; then
    return 0
  fi
  echo "gresdeck: nothing was installed. To do it yourself, run: $2" >&2
  return 1
}

# need_packages PURPOSE PACKAGE...
need_packages() {
  local purpose=$1 package missing=() as_root=()
  shift
  command -v dpkg-query >/dev/null || return 0
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  [[ $EUID == 0 ]] || as_root=(sudo)
  may_install "these packages are missing for $purpose: ${missing[*]}" \
    "sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}" || return 1
  "${as_root[@]}" apt-get -qq update >&2 || echo "gresdeck: apt-get update failed; trying with the lists at hand." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install --no-install-recommends "${missing[@]}" </dev/null >&2
}
