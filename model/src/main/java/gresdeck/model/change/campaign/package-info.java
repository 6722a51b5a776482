/** Rolling maintenance. */
@NullMarked
package gresdeck.model.change.campaign;

import org.jspecify.annotations.NullMarked;
