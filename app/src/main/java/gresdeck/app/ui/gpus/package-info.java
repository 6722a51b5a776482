/** The GPU settings screen: each card's compute mode and MPS, wanted against actual. */
@NullMarked
package gresdeck.app.ui.gpus;

import org.jspecify.annotations.NullMarked;
