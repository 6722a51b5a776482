# shellcheck shell=bash
# What the packages of every platform share. Source it in the root of the checkout.

# Sets version and work, and fills $work with lib (the jars), runtime (a trimmed Java) and doc.
stage_program() {
  work=$PWD/installer/target/work
  # shellcheck disable=SC2034
  version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml | tr -d '\r')
  jdk=$("${JAVA_HOME:+$JAVA_HOME/bin/}java" -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p' | tr -d '\r')
  rm -rf "$work" app/target/lib
  mkdir -p "$work/lib" "$work/doc/licences"
  mvn -B -q -Dquick -Dmaven.test.skip package >&2
  cp -R app/target/gresdeck.jar app/target/lib "$work/lib"
  "$jdk/bin/jlink" --output "$work/runtime" --strip-java-debug-attributes --no-header-files --no-man-pages \
    --add-modules java.logging,java.naming,java.security.jgss,java.sql,java.xml,jdk.crypto.ec,jdk.unsupported
  cp -R README.md CONTRIBUTING.md LICENSE docs installer/THIRD-PARTY.txt "$work/doc"
  mkdir -p "$work/doc/dev/lab"
  cp dev/lab/README.md "$work/doc/dev/lab"
  local jar name
  for jar in "$work"/lib/lib/*.jar; do
    name=$(basename "$jar" | sed 's/-[0-9].*//')
    [[ $name != gresdeck-* ]] || continue
    grep -qw -- "$name" installer/THIRD-PARTY.txt || { echo "installer: THIRD-PARTY.txt does not name $name" >&2; return 1; }
    unzip -Z1 "$jar" | { grep -E '^META-INF/[^/]*(LICENSE|NOTICE)' || :; } | while read -r notice; do
      unzip -p "$jar" "$notice" >"$work/doc/licences/$name-${notice##*/}"
    done
  done
  # Debian's JDK leaves this text to the system.
  cp "$work/runtime/legal/java.base/LICENSE" "$work/doc/licences/GPL-2" 2>/dev/null || cp /usr/share/common-licenses/GPL-2 "$work/doc/licences"
}
