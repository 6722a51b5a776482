/** Timelines. */
@NullMarked
package gresdeck.app.ui.past;

import org.jspecify.annotations.NullMarked;
