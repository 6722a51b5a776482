/** The base class of a screen, and the services that the window gives it. */
@NullMarked
package gresdeck.app.ui.screen;

import org.jspecify.annotations.NullMarked;
