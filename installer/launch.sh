# shellcheck shell=bash
# How Java is started, in a checkout and in the packages alike.

# On two cores, the optimising compiler costs a third of a start, and its work makes more frames late than it saves.
java_options=(-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m
  -XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAMPercentage=50 -XX:-UsePerfData -Xlog:disable --sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED)
# Short pauses keep scrolling smooth. JavaFX holds scratch images softly, which a large heap would keep for hours.
# The policy lets drawing go before a refresh.
window_options=(-XX:+UseG1GC -Xms256m -XX:MaxGCPauseMillis=15 -XX:SoftRefLRUPolicyMSPerMB=1 -XX:-PrintWarnings
  -XX:ThreadPriorityPolicy=1 -XX:JavaPriority1_To_OSPriority=10 -XX:CompilerThreadPriority=0)
command_options=(-XX:+UseSerialGC)

opens_window() {
  while (($#)); do
    case $1 in
      --ssh | -F | --from | --profile | --*-bin | --*-command | --*-dir | --*-file | --shared-journal | --prometheus | --history-size) shift ;;
      -h | --help | -V | --version) return 1 ;;
      -*) ;;
      *) return 1 ;;
    esac
    shift || break
  done
}

# archive_classes JAVA JAR LIST ARCHIVE: stores the listed classes ready-made, which shortens a start.
archive_classes() {
  nice "$1" -XX:+UseG1GC -Xshare:dump -XX:SharedClassListFile="$3" -XX:SharedArchiveFile="$4.$$" -cp "$2" && mv -f "$4.$$" "$4"
}

# launch JAVA JAR ARCHIVE ARGUMENT...: the archive need not exist.
launch() {
  local java=$1 jar=$2 archive=$3 own
  shift 3
  if opens_window "$@"; then java_options+=("${window_options[@]}"); else java_options+=("${command_options[@]}"); fi
  [[ ! -s $archive ]] || java_options+=("-XX:SharedArchiveFile=$archive")
  read -r -a own <<<"${GRESDECK_JAVA_OPTIONS:-}"
  # In the C locale, Java would mangle arguments and file names that are not ASCII.
  case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac
  exec "$java" "${java_options[@]}" ${own[@]+"${own[@]}"} -jar "$jar" "$@"
}
