/** Further facts that Slurm's programs give, each declared as one query. */
@NullMarked
package gresdeck.model.fact;

import org.jspecify.annotations.NullMarked;
