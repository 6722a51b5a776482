/** Where the GPU-hours went. */
@NullMarked
package gresdeck.model.usage;

import org.jspecify.annotations.NullMarked;
