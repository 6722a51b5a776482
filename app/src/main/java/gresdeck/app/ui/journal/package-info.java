/** The Journal screen. */
@NullMarked
package gresdeck.app.ui.journal;

import org.jspecify.annotations.NullMarked;
