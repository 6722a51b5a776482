/** Talks to Slurm through scontrol, and reads what it prints as text or JSON. */
@NullMarked
package gresdeck.connectors.slurm;

import org.jspecify.annotations.NullMarked;
