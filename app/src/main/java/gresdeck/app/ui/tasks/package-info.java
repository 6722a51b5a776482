/** Runs blocking work off the UI thread. No JavaFX. */
@NullMarked
package gresdeck.app.ui.tasks;

import org.jspecify.annotations.NullMarked;
