/** The panel on the right, which describes whatever is selected. */
@NullMarked
package gresdeck.app.ui.inspector;

import org.jspecify.annotations.NullMarked;
