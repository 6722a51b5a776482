/** Predicts where select/cons_tres puts a request, down to the GPU, and why it passes a node over. */
@NullMarked
package gresdeck.model.place;

import org.jspecify.annotations.NullMarked;
