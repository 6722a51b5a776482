/** Drains, undrains and resumes. */
@NullMarked
package gresdeck.model.change.nodestate;

import org.jspecify.annotations.NullMarked;
