/** Actions on jobs. */
@NullMarked
package gresdeck.model.change.job;

import org.jspecify.annotations.NullMarked;
