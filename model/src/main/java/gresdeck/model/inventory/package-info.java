/** Versions and settings that should be the same on like nodes. */
@NullMarked
package gresdeck.model.inventory;

import org.jspecify.annotations.NullMarked;
