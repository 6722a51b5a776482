/** Joins what nodes and jobs say into one account of who holds each GPU. */
@NullMarked
package gresdeck.model.join;

import org.jspecify.annotations.NullMarked;
