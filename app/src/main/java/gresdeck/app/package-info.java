/** The entry point. */
@NullMarked
package gresdeck.app;

import org.jspecify.annotations.NullMarked;
