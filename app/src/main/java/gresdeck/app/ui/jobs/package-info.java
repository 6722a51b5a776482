/** The Jobs screen. */
@NullMarked
package gresdeck.app.ui.jobs;

import org.jspecify.annotations.NullMarked;
