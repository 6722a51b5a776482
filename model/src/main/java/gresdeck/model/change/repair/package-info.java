/** Drain, wait, reset or reboot, reapply the saved settings, verify and return. */
@NullMarked
package gresdeck.model.change.repair;

import org.jspecify.annotations.NullMarked;
