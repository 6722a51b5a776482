/** The cluster at an earlier time. */
@NullMarked
package gresdeck.model.past;

import org.jspecify.annotations.NullMarked;
