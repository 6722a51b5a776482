/** Maintenance reservations. */
@NullMarked
package gresdeck.model.change.reservation;

import org.jspecify.annotations.NullMarked;
