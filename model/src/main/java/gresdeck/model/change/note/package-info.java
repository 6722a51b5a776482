/** Notes on nodes. */
@NullMarked
package gresdeck.model.change.note;

import org.jspecify.annotations.NullMarked;
