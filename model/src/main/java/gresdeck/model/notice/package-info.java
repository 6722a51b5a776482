/** What an admin is told of without a window. */
@NullMarked
package gresdeck.model.notice;

import org.jspecify.annotations.NullMarked;
