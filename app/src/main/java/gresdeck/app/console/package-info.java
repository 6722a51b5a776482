/** The use cases, the refresh loop and the plan runner. No JavaFX. */
@NullMarked
package gresdeck.app.console;

import org.jspecify.annotations.NullMarked;
