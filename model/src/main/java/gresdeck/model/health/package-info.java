/** Faults of cards, who is to blame, verification, and the record of each card. */
@NullMarked
package gresdeck.model.health;

import org.jspecify.annotations.NullMarked;
