/** The ledger of GPU-hours. */
@NullMarked
package gresdeck.app.ui.usage;

import org.jspecify.annotations.NullMarked;
