/** Repartitioning cards, with the config that goes with it. */
@NullMarked
package gresdeck.model.change.mig;

import org.jspecify.annotations.NullMarked;
