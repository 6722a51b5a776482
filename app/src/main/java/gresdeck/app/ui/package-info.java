/** The window's frame: it puts the screens together and connects them to the console. */
@NullMarked
package gresdeck.app.ui;

import org.jspecify.annotations.NullMarked;
