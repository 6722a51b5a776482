/** slurm.conf and gres.conf: reading them without loss, and what they mean for each node. */
@NullMarked
package gresdeck.model.config;

import org.jspecify.annotations.NullMarked;
