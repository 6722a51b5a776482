/** The doctor's rules: what is wrong with a cluster, what it costs, and how to mend it. */
@NullMarked
package gresdeck.model.doctor;

import org.jspecify.annotations.NullMarked;
