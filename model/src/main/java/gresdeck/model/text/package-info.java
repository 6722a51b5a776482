/** Small text formats that every layer shares: hostlists, ranges, durations, safe display. */
@NullMarked
package gresdeck.model.text;

import org.jspecify.annotations.NullMarked;
