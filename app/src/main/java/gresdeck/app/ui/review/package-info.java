/** The window's side of the change path: review, run, and the result. */
@NullMarked
package gresdeck.app.ui.review;

import org.jspecify.annotations.NullMarked;
