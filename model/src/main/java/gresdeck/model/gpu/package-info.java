/** The cards themselves: what they report, what they are set to, and what they should be set to. */
@NullMarked
package gresdeck.model.gpu;

import org.jspecify.annotations.NullMarked;
