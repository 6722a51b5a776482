/** Changes as data: what is wished, the steps that do it, what it risks, and the journal's record of it. */
@NullMarked
package gresdeck.model.plan;

import org.jspecify.annotations.NullMarked;
