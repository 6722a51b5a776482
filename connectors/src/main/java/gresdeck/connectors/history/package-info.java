/** The record of the past, in SQLite. */
@NullMarked
package gresdeck.connectors.history;

import org.jspecify.annotations.NullMarked;
