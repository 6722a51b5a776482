/** The cards on the nodes: the vendors' tools and the MPS daemon, their commands and their replies. */
@NullMarked
package gresdeck.connectors.gpu;

import org.jspecify.annotations.NullMarked;
