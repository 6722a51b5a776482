/** A made-up cluster for newcomers. It lives in memory and is never evidence of how Slurm behaves. */
@NullMarked
package gresdeck.connectors.demo;

import org.jspecify.annotations.NullMarked;
