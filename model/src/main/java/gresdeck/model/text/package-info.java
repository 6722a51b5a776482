/** Text formats that all layers share: hostlists, ranges, durations and safe display. */
@NullMarked
package gresdeck.model.text;

import org.jspecify.annotations.NullMarked;
