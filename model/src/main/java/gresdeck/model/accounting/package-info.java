/** Associations, QOS and their limits, as slurmdbd holds them. */
@NullMarked
package gresdeck.model.accounting;

import org.jspecify.annotations.NullMarked;
