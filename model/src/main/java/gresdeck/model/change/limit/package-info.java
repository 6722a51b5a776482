@NullMarked
package gresdeck.model.change.limit;

import org.jspecify.annotations.NullMarked;
