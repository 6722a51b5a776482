/** Changes to cards: GPU settings and MPS daemons. */
@NullMarked
package gresdeck.model.change.gpu;

import org.jspecify.annotations.NullMarked;
