/** Runs the GPU vendors' tools and the MPS daemon on nodes, and parses their output. */
@NullMarked
package gresdeck.connectors.gpu;

import org.jspecify.annotations.NullMarked;
