/** Policies for clusters with several kinds of GPU. */
@NullMarked
package gresdeck.model.policy;

import org.jspecify.annotations.NullMarked;
