/** Runs commands on this machine or over SSH, quoted in one place. */
@NullMarked
package gresdeck.connectors.shell;

import org.jspecify.annotations.NullMarked;
