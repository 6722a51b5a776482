/** The GPU settings that Gresdeck knows, and the values that an admin has saved as wanted. */
@NullMarked
package gresdeck.model.setting;

import org.jspecify.annotations.NullMarked;
