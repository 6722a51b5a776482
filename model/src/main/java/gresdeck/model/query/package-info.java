/** Questions asked of a cluster: filters, groups, totals and exports. */
@NullMarked
package gresdeck.model.query;

import org.jspecify.annotations.NullMarked;
