/** Colours and fonts for painting on a canvas. */
@NullMarked
package gresdeck.app.ui.theme;

import org.jspecify.annotations.NullMarked;
