/** A simulated in-memory cluster. It proves nothing about Slurm's behaviour. */
@NullMarked
package gresdeck.connectors.demo;

import org.jspecify.annotations.NullMarked;
