/** The lists of change kinds and queries. */
@NullMarked
package gresdeck.model.catalog;

import org.jspecify.annotations.NullMarked;
