/** General controls, dialogs and notices. */
@NullMarked
package gresdeck.app.ui.widgets;

import org.jspecify.annotations.NullMarked;
