/** The interfaces that every cluster source implements. */
@NullMarked
package gresdeck.connectors;

import org.jspecify.annotations.NullMarked;
