/** What NVIDIA's driver writes to the kernel log, and what it means. */
@NullMarked
package gresdeck.model.kernel;

import org.jspecify.annotations.NullMarked;
