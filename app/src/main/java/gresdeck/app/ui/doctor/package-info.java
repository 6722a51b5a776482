/** The Doctor screen, and the policies for mixed hardware. */
@NullMarked
package gresdeck.app.ui.doctor;

import org.jspecify.annotations.NullMarked;
