/** The state and view-models that several screens share. They use JavaFX properties, but not the toolkit. */
@NullMarked
package gresdeck.app.ui.state;

import org.jspecify.annotations.NullMarked;
