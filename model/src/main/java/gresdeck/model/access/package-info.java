/** How a cluster is reached, and how that fails. */
@NullMarked
package gresdeck.model.access;

import org.jspecify.annotations.NullMarked;
