# shellcheck shell=sh
# Works on a shared journal: FOLDER ACTION ARGUMENT...
# Entries hold scripts and their output, so only the folder's group may read them. The link next-ID names the one entry that
# may follow the entry ID. Status 75 means that another copy of Gresdeck has made that link.
folder=$1 action=$2
shift 2
# shellcheck disable=SC2174 # Only the last folder is Gresdeck's.
mkdir -p -m 2770 "$folder" && cd "$folder" || exit
umask 027
draft() { cat >".$1.$$" && { chgrp -f --reference=. ".$1.$$" || :; }; }

case $action in
  list)
    echo "now $(date +%s)"
    [ ! -w . ] || echo writable
    find . -maxdepth 0 -perm -002 -printf 'open-to-all\n'
    [ ! -r driver ] || echo "driver $(stat -c %Y driver) $(head -c 200 driver | head -1)"
    find . -maxdepth 1 -type f -name '*.jsonl' -size -16384k \( -readable -printf 'entry %f %s %Ts\n' -o -printf 'unreadable %u\n' \)
    ;;
  make-private) find . -maxdepth 1 -type f -name '*.jsonl' -user "$(id -u)" -perm /007 -exec chmod 640 {} + -exec chgrp --reference=. {} + ;;
  fetch) for name; do echo "$name $(base64 <"$name" | tr -d '\n')"; done ;;
  # The old time keeps an entry that was cut short from counting as running.
  send) while read -r name text; do printf %s "$text" | base64 -d | draft "$name" && touch -d '1 hour ago' ".$name.$$" && mv -f ".$name.$$" "$name" || exit; done ;;
  claim) # NAME EARLIER_ID
    base64 -d | draft "$1" || exit
    if [ -n "$2" ]; then
      [ -e "next-$2" ] || find . -maxdepth 1 -name "next-$2" -mmin +2 -delete
      ln -sT "$1" "next-$2" || { rm -f ".$1.$$"; [ ! -L "next-$2" ] || exit 75; exit 1; }
    fi
    mv -f ".$1.$$" "$1"
    ;;
  append) # NAME ID
    [ ! -L "next-$2" ] || exit 75
    [ -e "$1" ] && base64 -d >>"$1" && touch "$1"
    ;;
  announce) echo "$1" | draft driver && mv -f ".driver.$$" driver ;;
  withdraw) [ "$(cat driver)" != "$1" ] || rm -f driver ;;
esac
