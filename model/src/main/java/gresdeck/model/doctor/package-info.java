/** The doctor's rules: what is wrong with a cluster, what it costs, and how to fix it. */
@NullMarked
package gresdeck.model.doctor;

import org.jspecify.annotations.NullMarked;
