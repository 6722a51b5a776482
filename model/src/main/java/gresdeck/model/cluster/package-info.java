/** What a cluster looks like at one moment. Everything here is immutable. */
@NullMarked
package gresdeck.model.cluster;

import org.jspecify.annotations.NullMarked;
