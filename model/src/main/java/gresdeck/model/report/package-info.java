@NullMarked
package gresdeck.model.report;

import org.jspecify.annotations.NullMarked;
