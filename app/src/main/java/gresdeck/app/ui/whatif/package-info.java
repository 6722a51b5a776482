/** The What if screen, and the answer to why a job waits. */
@NullMarked
package gresdeck.app.ui.whatif;

import org.jspecify.annotations.NullMarked;
