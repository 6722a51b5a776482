/** Clusters read from files or pasted text, and the writing of snapshots. */
@NullMarked
package gresdeck.connectors.snapshot;

import org.jspecify.annotations.NullMarked;
