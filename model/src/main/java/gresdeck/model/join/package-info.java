/** Combines node and job records to decide who holds each GPU. */
@NullMarked
package gresdeck.model.join;

import org.jspecify.annotations.NullMarked;
